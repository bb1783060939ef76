//! Borrows Java's direct buffers for the length of one call.

use jni::Env;
use jni::objects::{JByteBuffer, JObjectArray};

use crate::guard::Outcome;

/// The slices cannot outlive `read`, which must copy whatever it keeps.
pub(crate) fn with_buffers<T>(
    env: &mut Env,
    buffers: &JObjectArray<JByteBuffer>,
    read: impl FnOnce(&[&[u8]]) -> Outcome<T>,
) -> Outcome<T> {
    let count = buffers.len(env)?;
    let mut slices = Vec::with_capacity(count);
    for at in 0..count {
        let buffer = buffers.get_element(env, at)?;
        let capacity = env.get_direct_buffer_capacity(&buffer)?;
        slices.push(if capacity == 0 {
            &[][..]
        } else {
            let address = env.get_direct_buffer_address(&buffer)?;
            // SAFETY: the JVM vouches for `capacity` initialised bytes at `address`. The array keeps
            // the buffer alive during this call, and only the calling thread ever writes to either.
            #[allow(unsafe_code)]
            unsafe {
                std::slice::from_raw_parts(address.cast_const(), capacity)
            }
        });
        env.delete_local_ref(buffer);
    }
    read(&slices)
}
