//! The decoder's operations, once in candle's own terms and again for the devices where that is
//! too slow. Tests hold each fast version to the portable one.

#[cfg(feature = "cuda")]
mod cuda;
mod operations;
mod portable;
mod top;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::Arc;

use candle_core::{DType, Device, Result};

pub use self::operations::{Cache, Heads, Kernels, Matrix};
pub use self::portable::Portable;
pub use self::top::{TOP, Top};

pub fn fastest(device: &Device, dtype: DType) -> Result<Arc<dyn Kernels>> {
    match device {
        #[cfg(feature = "cuda")]
        Device::Cuda(device) => return Ok(Arc::new(cuda::Cuda::new(device, dtype)?)),
        #[cfg(target_arch = "x86_64")]
        Device::Cpu => {
            if let Some(isa) = x86::Isa::available().next() {
                return Ok(Arc::new(isa));
            }
        }
        _ => {}
    }
    Ok(Arc::new(Portable(dtype)))
}
