//! Who may use a local channel: the owner, group and mode of its folder. All that is written in it
//! is given the same, whatever the writer's umask. The job's `FolderAccess` does alike.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

const OWNER_BITS: u32 = 0o700;
const GROUP_AND_OTHER_BITS: u32 = 0o077;
/// With the set-group-id and sticky bits.
const FOLDER_BITS: u32 = 0o3777;
/// A file is never changed, so others need only read it.
const FILE_BITS: u32 = 0o644;

pub struct Access {
    owner: u32,
    group: u32,
    mode: u32,
}

impl Access {
    pub fn of(channel: &Path) -> io::Result<Access> {
        let folder = channel.metadata()?;
        Ok(Access { owner: folder.uid(), group: folder.gid(), mode: folder.mode() | OWNER_BITS })
    }

    /// Only root may give a file away, only a member may give it to a group, and some mounts allow
    /// no change. An entry starts as its writer's alone, so a refusal opens nothing.
    pub fn give_to(&self, entry: &File) -> io::Result<()> {
        let created = entry.metadata()?;
        let has_group =
            created.gid() == self.group || fchown(entry, None, Some(self.group)).is_ok();
        let mode = if has_group { self.mode } else { self.mode_in_another_group() };
        let bits = if created.is_dir() { FOLDER_BITS } else { FILE_BITS };
        let _ = entry.set_permissions(Permissions::from_mode(mode & bits));
        let _ = fchown(entry, Some(self.owner), None);
        Ok(())
    }

    /// The group's bits would apply to other people, so only what everybody may do is allowed.
    fn mode_in_another_group(&self) -> u32 {
        let everybody = self.mode & (self.mode >> 3) & 0o7;
        (self.mode & !GROUP_AND_OTHER_BITS) | (everybody << 3) | everybody
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_group_gets_only_what_everybody_has() {
        let narrowed = |mode| Access { owner: 0, group: 0, mode }.mode_in_another_group();
        assert_eq!([0o770, 0o775, 0o707, 0o777].map(narrowed), [0o700, 0o755, 0o700, 0o777]);
    }
}
