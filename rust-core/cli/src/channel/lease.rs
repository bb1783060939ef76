//! The questions that last only as long as this process does. It withdraws them as it ends, and
//! renews their leases until then, so that the job lets them go even if it is killed.

use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use erebus_engine::model::request::Request;
use erebus_engine::record::channel::{Files, Lease, layout};
use erebus_engine::{Error, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::Folder;

const RENEWAL_PERIOD: Duration = Duration::from_secs(1);
const SECONDS_ON_A_DISK: u32 = 5;
/// A request to a server may stall for longer.
const SECONDS_ON_A_SERVER: u32 = 20;

struct Leased {
    folder: Folder,
    request: Request,
    lease: Lease,
    written_at: Instant,
}

/// It stays locked while a file is written, so no renewal brings back what has been withdrawn.
static LEASED: Mutex<Vec<Leased>> = Mutex::new(vec![]);

fn leased() -> MutexGuard<'static, Vec<Leased>> {
    LEASED.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Leased {
    fn path_in(&self, folder: &str) -> String {
        layout::request(folder, &self.request.id)
    }

    fn write(&mut self) -> Result<()> {
        self.written_at = Instant::now();
        self.folder.write(&self.path_in(layout::ACTIVE), &self.lease.around(&self.request)?)
    }

    /// Another command may have cancelled it, or the job may have let it go while we were suspended.
    fn is_active(&self) -> Result<bool> {
        let (names, path) = (self.folder.list(layout::ACTIVE)?, self.path_in(layout::ACTIVE));
        Ok(names.iter().any(|name| path == format!("{}/{name}", layout::ACTIVE)))
    }

    /// Returns whether it is still there to be renewed.
    fn renew(&mut self) -> Result<bool> {
        let is_active = self.is_active()?;
        if is_active {
            self.lease.renewals += 1;
            self.write()?;
        }
        Ok(is_active)
    }

    /// Its answer so far is kept if `erebus show` can find it.
    fn end(&self) -> Result<()> {
        self.folder.delete(&self.path_in(layout::ACTIVE))?;
        if self.folder.read(&self.path_in(layout::ASKED))?.is_none() {
            self.folder.delete_answers(&self.request.id);
        }
        Ok(())
    }
}

/// Puts a question to the job, for as long as this process lives.
pub fn begin(folder: &Folder, request: &Request) -> Result<()> {
    static RENEWER: Once = Once::new();
    RENEWER.call_once(|| drop(thread::spawn(keep_renewing)));
    let seconds = if folder.is_on_a_server() { SECONDS_ON_A_SERVER } else { SECONDS_ON_A_DISK };
    let mut new = Leased {
        folder: folder.another(),
        request: request.clone(),
        lease: Lease { renewals: 0, seconds },
        written_at: Instant::now(),
    };
    let mut all = leased();
    new.write()?;
    all.push(new);
    Ok(())
}

fn keep_renewing() {
    loop {
        thread::sleep(RENEWAL_PERIOD / 2);
        leased().retain_mut(|each| {
            // A channel that fails now may work next time.
            each.written_at.elapsed() < RENEWAL_PERIOD || each.renew().unwrap_or(true)
        });
    }
}

fn take(folder: &Folder, id: &str) -> Option<Leased> {
    let mut all = leased();
    let at = all.iter().position(|each| each.folder.is(folder) && each.request.id == id)?;
    Some(all.swap_remove(at))
}

/// Stops renewing a question that is about to be withdrawn.
pub fn forget(folder: &Folder, id: &str) {
    take(folder, id);
}

/// Leaves a question with the job until it expires, if it is still there.
pub fn let_outlive(folder: &Folder, id: &str) -> Result<()> {
    match take(folder, id) {
        Some(left) if left.is_active()? => folder.put(layout::ACTIVE, &left.request),
        _ => Ok(()),
    }
}

/// Withdraws them all, and then has the process `exit` before another can be asked. One that cannot
/// be withdrawn is left to lapse.
pub fn end_all<T>(exit: impl FnOnce() -> T) -> T {
    let mut all = leased();
    all.drain(..).for_each(|each| drop(each.end()));
    exit()
}

/// Has Ctrl-C and SIGTERM withdraw them. A second signal does not wait for the channel.
pub fn end_all_on_signal() -> Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM]).map_err(Error::internal)?;
    thread::spawn(move || {
        let mut signals = signals.forever();
        if let Some(first) = signals.next() {
            thread::spawn(move || end_all(|| emulate_default_handler(first)));
        }
        signals.next().map(emulate_default_handler)
    });
    Ok(())
}
