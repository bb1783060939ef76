//! `erebus completions`.

use clap::CommandFactory;
use clap_complete::Shell;
use erebus_engine::Result;

use crate::arguments::Arguments;
use crate::output::Output;

pub fn completions(shell: Shell, output: &mut Output) -> Result<()> {
    let mut script = vec![];
    clap_complete::generate(shell, &mut Arguments::command(), "erebus", &mut script);
    output.bytes(&script)
}
