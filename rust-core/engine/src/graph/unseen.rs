//! What an operator may drop with no probe seeing it. The adapter names it, and this words it.

use crate::error::{Error, Result};

/// `names` are separated by commas. The words follow "may drop".
pub(crate) fn in_words(names: &str) -> Result<String> {
    let words = names.split(',').map(|name| {
        Ok(match name {
            "anything" => "anything",
            "calls" => "tuples whose calls give nothing or time out",
            "evicted" => "tuples that its evictor removes, and windows that give no result",
            "interval_pairs" => "pairs that give no output, of tuples that give some with others",
            "losers" => "tuples that lose to another",
            "open_at_end" => "the windows that are open when the input ends",
            "unfired" => "tuples in windows that its trigger has not fired",
            "window_pairs" => "pairs that give no output, in a window where others do",
            "window_tuples" => "tuples that give no output, in a window where others do",
            _ => return Err(Error::internal(format!("no kind of unseen drop is named {name}"))),
        })
    });
    Ok(words.collect::<Result<Vec<_>>>()?.join("; and "))
}
