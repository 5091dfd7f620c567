//! Launches the fused kernels of `cuda.cu`. Matrix products stay with cuBLAS and candle.

use std::collections::HashMap;
use std::sync::Arc;

use candle_core::cuda_backend::cudarc::driver::{
    CudaFunction, DevicePtr, LaunchConfig, PushKernelArg, sys,
};
use candle_core::cuda_backend::cudarc::nvrtc::{CompileOptions, compile_ptx_with_opts};
use candle_core::cuda_backend::{CudaStorageSlice, WrapErr};
use candle_core::{CudaDevice, DType, Device, Error, Result, Shape, Storage, Tensor, bail};

use super::operations::{Cache, Heads, Kernels};
use super::top::{TOP, Top};
use crate::batch::Batch;
use crate::checkpoint::Config;

const KERNELS: [&str; 7] =
    ["rms_norm", "add_product", "add_vector", "swiglu", "rotate", "attend", "top"];
/// `ATTEND_THREADS` and `TOP_THREADS` in the source.
const THREADS: usize = 256;
const TOP_THREADS: usize = 1024;

#[derive(Clone)]
pub struct Cuda {
    device: CudaDevice,
    dtype: DType,
    functions: Arc<HashMap<&'static str, CudaFunction>>,
}

impl Cuda {
    pub fn new(device: &CudaDevice, dtype: DType) -> Result<Self> {
        let stream = device.cuda_stream();
        let context = stream.context();
        let mut pool = std::ptr::null_mut();
        let mut keep = u64::MAX;
        // SAFETY: all work is on one stream, so no event is needed to order it. The pointers are
        // to live locals of the types that the driver's API names.
        unsafe {
            device.disable_event_tracking();
            // By default the pool returns its memory at every synchronisation, so at every step.
            if sys::cuDeviceGetDefaultMemPool(&mut pool, context.cu_device()).result().is_ok() {
                let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
                sys::cuMemPoolSetAttribute(pool, threshold, (&raw mut keep).cast()).result().w()?;
            }
        }
        let (major, minor) = context.compute_capability().w()?;
        let mut options = vec![format!("--gpu-architecture=compute_{major}{minor}")];
        options.extend((dtype == DType::BF16).then(|| "-DHALF".into()));
        let options = CompileOptions { options, ..Default::default() };
        let ptx = compile_ptx_with_opts(include_str!("cuda.cu"), options).map_err(Error::wrap)?;
        let module = context.load_module(ptx).w()?;
        let functions = KERNELS.map(|name| Ok((name, module.load_function(name).w()?)));
        let functions = Arc::new(functions.into_iter().collect::<Result<_>>()?);
        Ok(Self { device: device.clone(), dtype, functions })
    }

    /// Uninitialised memory, for a kernel to fill.
    fn output(&self, shape: impl Into<Shape>, dtype: DType) -> Result<Tensor> {
        self.device.cuda_stream().context().bind_to_thread().w()?;
        // SAFETY: every bit pattern is a valid number, and each kernel writes all that is read.
        unsafe { Tensor::empty(shape, dtype, &Device::Cuda(self.device.clone())) }
    }

    fn address(&self, tensor: &Tensor) -> Result<u64> {
        let (storage, layout) = tensor.storage_and_layout();
        let (Storage::Cuda(storage), true) = (&*storage, layout.is_contiguous()) else {
            bail!("a CUDA kernel needs a contiguous tensor on its device")
        };
        let stream = self.device.cuda_stream();
        let base = match &storage.slice {
            CudaStorageSlice::F32(slice) => slice.device_ptr(&stream).0,
            CudaStorageSlice::BF16(slice) => slice.device_ptr(&stream).0,
            CudaStorageSlice::U32(slice) => slice.device_ptr(&stream).0,
            _ => bail!("no CUDA kernel takes {:?}", tensor.dtype()),
        };
        Ok(base + (layout.start_offset() * tensor.dtype().size_in_bytes()) as u64)
    }

    /// Every kernel takes pointers, null for `None`, and then 64-bit words.
    fn launch(
        &self,
        name: &str,
        [rows, columns, threads]: [usize; 3],
        tensors: &[Option<&Tensor>],
        words: &[usize],
    ) -> Result<()> {
        let pointers =
            tensors.iter().map(|tensor| tensor.map_or(Ok(0), |tensor| self.address(tensor)));
        let arguments = pointers.chain(words.iter().map(|&word| Ok(word as u64)));
        let arguments = arguments.collect::<Result<Vec<u64>>>()?;
        let stream = self.device.cuda_stream();
        let mut builder = stream.launch_builder(&self.functions[name]);
        for argument in &arguments {
            builder.arg(argument);
        }
        let config = LaunchConfig {
            grid_dim: (rows as u32, columns as u32, 1),
            block_dim: (threads as u32, 1, 1),
            shared_mem_bytes: 0,
        };
        // SAFETY: each caller passes its kernel's arguments in order, with the sizes of the very
        // tensors that it passes. Weights were checked against the configuration at load, and a
        // causal batch names no slot past the cache. Tensors are freed in stream order.
        unsafe { builder.launch(config) }.w().map(drop)
    }
}

impl Kernels for Cuda {
    fn norm(&self, stream: &Tensor, weight: &Tensor, epsilon: f32) -> Result<Tensor> {
        let (rows, width) = stream.dims2()?;
        let out = self.output((rows, width), self.dtype)?;
        let words = [width, epsilon.to_bits() as usize];
        self.launch("rms_norm", [rows, 1, 1024], &[&out, stream, weight].map(Some), &words)?;
        Ok(out)
    }

    fn add(&self, stream: &Tensor, change: &Tensor) -> Result<Tensor> {
        let (rows, width) = stream.dims2()?;
        let out = self.output((rows, width), DType::F32)?;
        let name = if change.rank() == 1 { "add_vector" } else { "add_product" };
        let grid = [rows, width.div_ceil(THREADS), THREADS];
        self.launch(name, grid, &[&out, stream, change].map(Some), &[width])?;
        Ok(out)
    }

    fn swiglu(&self, gate_up: &Tensor) -> Result<Tensor> {
        let (rows, width) = (gate_up.dim(0)?, gate_up.dim(1)? / 2);
        let out = self.output((rows, width), self.dtype)?;
        let grid = [rows, width.div_ceil(THREADS), THREADS];
        self.launch("swiglu", grid, &[&out, gate_up].map(Some), &[width])?;
        Ok(out)
    }

    fn top(&self, logits: &Tensor) -> Result<Vec<Top>> {
        const ROOM: usize = 4 * TOP;
        let (rows, width) = logits.dims2()?;
        let out = self.output((rows, 2 + 2 * ROOM), DType::U32)?;
        self.launch("top", [rows, 1, TOP_THREADS], &[&out, logits].map(Some), &[width, TOP, ROOM])?;
        let rows = out.to_vec2::<u32>()?.into_iter().map(|row| {
            let found = row[2..].chunks(2).take(row[0] as usize);
            let found = found.map(|pair| (pair[0], f32::from_bits(pair[1])));
            Top::select(found.collect(), f32::from_bits(row[1]))
        });
        Ok(rows.collect())
    }

    fn cache(&self, config: &Config) -> Box<dyn Cache> {
        Box::new(Slots {
            cuda: self.clone(),
            config: config.clone(),
            layers: Vec::new(),
            start: 0,
            plan: None,
        })
    }

    fn free_memory(&self) -> Result<u64> {
        Ok(self.device.cuda_stream().context().mem_get_info().w()?.0 as u64)
    }
}

struct Slots {
    cuda: Cuda,
    config: Config,
    /// Only the kernels read these, so their type gives no more than the size of a number.
    layers: Vec<Tensor>,
    start: usize,
    /// The batch's views and rotations.
    plan: Option<[Tensor; 2]>,
}

impl Cache for Slots {
    fn begin(&mut self, batch: &Batch, rotations: Vec<f32>) -> Result<()> {
        let room = self.layers.first().map_or(0, |layer| layer.dims()[0]);
        if batch.end() > room {
            let shape = ((batch.end() * 3 / 2).max(4096), 2 * self.config.key_size());
            let mut old = std::mem::take(&mut self.layers).into_iter();
            let grown = (0..self.config.layers).map(|_| {
                let grown = self.cuda.output(shape, self.cuda.dtype)?;
                old.next().map_or(Ok(()), |old| grown.slice_set(&old, 0, 0))?;
                Ok(grown)
            });
            self.layers = grown.collect::<Result<_>>()?;
        }
        let mut views = vec![0; 3 * batch.rows.len()];
        for (index, row) in batch.rows.iter().enumerate() {
            let view = [row.prefix, views.len(), views.len() + row.branch.len()];
            views[3 * index..][..3].copy_from_slice(&view.map(|word| word as u32));
            views.extend(&row.branch);
        }
        let device = Device::Cuda(self.cuda.device.clone());
        self.cuda.device.cuda_stream().context().bind_to_thread().w()?;
        self.start = batch.start;
        self.plan = Some([Tensor::new(views, &device)?, Tensor::new(rotations, &device)?]);
        Ok(())
    }

    fn attend(&mut self, layer: usize, qkv: &Tensor, heads: &Heads) -> Result<Tensor> {
        let Some([views, rotations]) = &self.plan else { bail!("no batch has begun") };
        let Config { heads: count, kv_heads, head_size, epsilon, .. } = self.config;
        let (cuda, cache, rows) = (&self.cuda, &self.layers[layer], qkv.dim(0)?);

        let queries = cuda.output((rows, count * head_size), DType::F32)?;
        let [query_norm, key_norm] =
            [0, 1].map(|which| heads.norms.as_ref().map(|norms| &norms[which]));
        cuda.launch(
            "rotate",
            [rows, count + 2 * kv_heads, (head_size / 2).next_multiple_of(32)],
            &[
                Some(&queries),
                Some(cache),
                Some(qkv),
                heads.bias.as_ref(),
                query_norm,
                key_norm,
                Some(rotations),
            ],
            &[self.start, count, kv_heads, head_size, epsilon.to_bits() as usize],
        )?;

        let out = cuda.output(queries.shape(), cuda.dtype)?;
        let words = [kv_heads, head_size, (head_size / 8).next_power_of_two()];
        cuda.launch(
            "attend",
            [rows, count, THREADS],
            &[&out, &queries, cache, views].map(Some),
            &words,
        )?;
        Ok(out)
    }
}
