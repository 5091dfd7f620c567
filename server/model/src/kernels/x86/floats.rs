//! From tensors to the slices that vector kernels read.

use candle_core::{Result, Storage, Tensor, bail};

/// Lends a tensor's numbers without copying them.
pub fn with_floats<T>(tensor: &Tensor, read: impl FnOnce(&[f32]) -> T) -> Result<T> {
    let (storage, layout) = tensor.storage_and_layout();
    match (&*storage, layout.contiguous_offsets()) {
        (Storage::Cpu(storage), Some((start, end))) => Ok(read(&storage.as_slice()?[start..end])),
        _ => bail!("a vector kernel needs a contiguous tensor on the CPU"),
    }
}
