//! `erebus ui`. Its routes serve its own page, and are no API for others.

#[cfg(any(feature = "ui", test))]
mod access;
#[cfg(feature = "ui")]
mod desk;
#[cfg(feature = "ui")]
mod form;
#[cfg(feature = "ui")]
mod lapse;
#[cfg(any(feature = "ui", test))]
mod leases;
#[cfg(feature = "ui")]
mod renewal;
#[cfg(feature = "ui")]
mod server;
#[cfg(feature = "ui")]
mod session;

#[cfg(feature = "ui")]
pub use server::serve;

#[cfg(not(feature = "ui"))]
pub fn serve(
    _: &crate::arguments::Common,
    _: &crate::arguments::Ui,
    _: &mut crate::output::Output,
) -> erebus_engine::Result<()> {
    Err(crate::store::built_without("ui"))
}
