//! Reads some columns of some stripes of one segment, in one request.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::lang::batch::Batch;
use crate::lang::types::Schema;
use crate::record::archive::{Listed, Stripe};
use crate::record::channel::Files;

/// A stripe, its schema, and the positions of the attributes that are wanted of it.
pub(super) struct Wanted<'a> {
    pub(super) stripe: &'a Stripe,
    pub(super) schema: Schema,
    pub(super) attributes: Vec<usize>,
}

/// Why a segment could not be read.
pub(super) enum Fault {
    /// It has expired since it was listed.
    Gone,
    Damaged(Error),
    /// The channel failed, which is no fault of the segment's.
    Unreachable(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Fault {
        Fault::Damaged(error)
    }
}

/// What was read from the channel, unless it failed or had no such file.
pub(super) fn found<T>(read: Result<Option<T>>) -> Result<T, Fault> {
    read.map_err(Fault::Unreachable)?.ok_or(Fault::Gone)
}

/// Hands `each` the position of a stripe in `wanted`, and one of its batches. Only that one is
/// unpacked at a time.
pub(super) fn read(
    run: &dyn Files,
    segment: &Listed,
    wanted: &[Wanted],
    mut each: impl FnMut(usize, Arc<Batch>) -> Result<()>,
) -> Result<(), Fault> {
    if wanted.is_empty() {
        return Ok(());
    }
    let ranges = wanted.iter().map(|it| it.stripe.ranges(&it.attributes));
    let ranges = ranges.collect::<Result<Vec<_>>>()?.concat();
    let mut fetched = found(segment.read_body(run, &ranges))?.into_iter();
    for (at, Wanted { stripe, schema, attributes }) in wanted.iter().enumerate() {
        for block in stripe.blocks(schema, attributes, fetched.by_ref())? {
            each(at, block.unpack()?)?;
        }
    }
    Ok(())
}
