//! Where a model runs: the device, its kernels and threads, and whether the model fits.

use std::sync::Arc;

use candle_core::quantized::GgmlDType;
use candle_core::{DType, Device};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::checkpoint::{Checkpoint, Config, EMBEDDING, OUTPUT, Raw};
use crate::error::{Error, Result};
use crate::kernels::{self, Kernels, Portable};
use crate::settings::{DeviceKind, Precision, Settings};

#[derive(Clone)]
pub struct Placement {
    pub(crate) device: Device,
    /// The type of what goes into a matrix product and comes out. The residual stream is F32.
    pub(crate) dtype: DType,
    pub(crate) kernels: Arc<dyn Kernels>,
    pub(crate) threads: Arc<ThreadPool>,
    quantize: bool,
    dequantize: bool,
}

impl Placement {
    pub fn new(settings: &Settings) -> Result<Self> {
        let device = device(settings.device)?;
        let (dtype, quantize) = match settings.precision {
            Precision::Auto if !device.is_cpu() => (DType::BF16, false),
            Precision::Auto | Precision::Q8 => (DType::F32, true),
            Precision::F32 => (DType::F32, false),
        };
        let threads = ThreadPoolBuilder::new()
            .num_threads(settings.threads.unwrap_or_else(candle_core::utils::get_num_threads))
            .thread_name(|index| format!("model-{index}"))
            .build()
            .map_err(candle_core::Error::wrap)?;
        let kernels = kernels::fastest(&device, dtype)?;
        Ok(Self { device, dtype, kernels, threads: Arc::new(threads), quantize, dequantize: false })
    }

    /// The same device with float weights and candle's own operations, through which gradients flow.
    pub fn differentiable(self) -> Self {
        Self { kernels: Arc::new(Portable(self.dtype)), quantize: false, dequantize: true, ..self }
    }

    pub fn device_name(&self) -> &'static str {
        device_name(&self.device)
    }

    /// How much of a prompt goes into one pass: enough to be efficient, yet soon cancelled.
    pub(crate) fn prompt_rows(&self) -> usize {
        if self.device.is_cpu() { 96 } else { 1024 }
    }

    /// The form in which the matrix `weight` is held.
    pub(crate) fn kind(&self, weight: &Raw) -> GgmlDType {
        match weight.dtype() {
            None if !self.dequantize => weight.kind,
            Some(_) if self.quantize && weight.columns.is_multiple_of(32) => GgmlDType::Q8_0,
            _ if self.dtype == DType::BF16 => GgmlDType::BF16,
            _ => GgmlDType::F32,
        }
    }

    fn slot_size(&self, config: &Config) -> usize {
        config.layers * 2 * config.key_size() * self.dtype.size_in_bytes()
    }

    /// How many tokens a request may plan for. It is a third of what fits in free memory, since
    /// restarted samples take more, and a cache grows by copying.
    pub(crate) fn spare_slots(&self, config: &Config) -> Result<usize> {
        Ok(self.kernels.free_memory()? as usize / 3 / self.slot_size(config))
    }

    /// Refuses a model whose weights, with a cache for an ordinary request, exceed free memory.
    pub(crate) fn admit(&self, checkpoint: &Checkpoint) -> Result<()> {
        const SLOTS: usize = 4096;
        let tied = checkpoint.weights().all(|(name, _)| name != OUTPUT);
        let held = checkpoint.weights().filter(|(name, _)| tied || *name != EMBEDDING);
        let weights = held
            .map(|(_, weight)| self.kernels.size(self.kind(weight), weight.rows * weight.columns));
        let cache = SLOTS * self.slot_size(&checkpoint.config);
        let needed = (weights.sum::<usize>() + cache) as u64;
        let free = self.kernels.free_memory()?;
        if needed > free {
            return Err(Error::TooBig { needed, free, device: self.device_name() });
        }
        Ok(())
    }
}

pub fn device_name(device: &Device) -> &'static str {
    match device {
        Device::Cpu => "CPU",
        Device::Cuda(_) => "CUDA device",
        Device::Metal(_) => "Metal device",
    }
}

pub fn device(kind: DeviceKind) -> Result<Device> {
    // candle's usual device has a stream for each thread, and our work passes between threads.
    let cuda = || Device::new_cuda_with_stream(0);
    let (name, built, device) = match kind {
        DeviceKind::Cpu => return Ok(Device::Cpu),
        DeviceKind::Auto => {
            return Ok(cuda().or_else(|_| Device::new_metal(0)).unwrap_or(Device::Cpu));
        }
        DeviceKind::Cuda => ("cuda", cfg!(feature = "cuda"), cuda()),
        DeviceKind::Metal => ("metal", cfg!(feature = "metal"), Device::new_metal(0)),
    };
    device.map_err(|error| {
        Error::Setting(if built {
            format!("`device` is {name}, which did not start ({error}): check the driver, or use \"cpu\"")
        } else {
            format!("`device` is {name}, which this binary lacks: build it with `--features {name}`")
        })
    })
}
