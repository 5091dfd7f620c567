//! A weight as its file stores it: rows of floats or of quantized blocks.

use std::ops::Range;
use std::sync::Arc;

use candle_core::quantized::ggml_file::qtensor_from_ggml;
use candle_core::quantized::{GgmlDType, QTensor};
use candle_core::{DType, Device, Result, Tensor};
use rayon::prelude::*;

/// A memory map or a buffer.
pub type Store = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// A vector is a single column, so that both it and a matrix are cut and joined by rows.
#[derive(Clone)]
pub struct Raw {
    pub kind: GgmlDType,
    pub rows: usize,
    pub columns: usize,
    store: Store,
    start: usize,
    /// In training, the values that stand in for the stored ones.
    pub(super) variable: Option<Tensor>,
}

const FLOATS: [(GgmlDType, DType); 3] =
    [(GgmlDType::F32, DType::F32), (GgmlDType::F16, DType::F16), (GgmlDType::BF16, DType::BF16)];

pub fn float_kind(dtype: DType) -> Option<GgmlDType> {
    FLOATS.iter().find(|pair| pair.1 == dtype).map(|pair| pair.0)
}

impl Raw {
    /// `None` unless `shape` is a vector or a matrix of whole blocks that lies within `store`.
    pub fn new(kind: GgmlDType, shape: &[usize], store: Store, start: usize) -> Option<Self> {
        let (rows, columns) = match *shape {
            [rows] => (rows, 1),
            [rows, columns] => (rows, columns),
            _ => return None,
        };
        let size =
            (columns / kind.block_size()).checked_mul(kind.type_size())?.checked_mul(rows)?;
        let fits = start.checked_add(size)? <= (*store).as_ref().len();
        (fits && columns.is_multiple_of(kind.block_size())).then_some(Self {
            kind,
            rows,
            columns,
            store,
            start,
            variable: None,
        })
    }

    fn owned(kind: GgmlDType, rows: usize, columns: usize, bytes: Vec<u8>) -> Self {
        Self { kind, rows, columns, store: Arc::new(bytes), start: 0, variable: None }
    }

    /// `values`, which is on the CPU, stored as `kind`.
    pub fn from_tensor(values: &Tensor, kind: GgmlDType) -> Result<Self> {
        let bytes = QTensor::quantize(values, kind)?.data()?.into_owned();
        let rows = values.dim(0)?;
        Ok(Self::owned(kind, rows, values.elem_count() / rows, bytes))
    }

    /// The float type, unless the weight is quantized.
    pub fn dtype(&self) -> Option<DType> {
        FLOATS.iter().find(|pair| pair.0 == self.kind).map(|pair| pair.1)
    }

    fn row_size(&self) -> usize {
        self.columns / self.kind.block_size() * self.kind.type_size()
    }

    pub fn bytes(&self) -> &[u8] {
        &(*self.store).as_ref()[self.start..][..self.rows * self.row_size()]
    }

    pub fn row(&self, row: usize) -> &[u8] {
        &self.bytes()[row * self.row_size()..][..self.row_size()]
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self { rows: rows.len(), start: self.start + rows.start * self.row_size(), ..self.clone() }
    }

    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let rows: Vec<_> = rows.into_iter().map(|row| self.row(row)).collect();
        Self::owned(self.kind, rows.len(), self.columns, rows.concat())
    }

    /// The rows of `parts`, which are of one kind and width.
    pub fn stack(parts: &[Self]) -> Self {
        if let [only] = parts {
            return only.clone();
        }
        let bytes: Vec<_> = parts.iter().map(Self::bytes).collect();
        let rows = parts.iter().map(|part| part.rows).sum();
        Self::owned(parts[0].kind, rows, parts[0].columns, bytes.concat())
    }

    /// The same values as `kind`, converted a few rows at a time to spare memory.
    pub fn convert(&self, kind: GgmlDType) -> Result<Self> {
        const ROWS: usize = 64;
        if kind == self.kind {
            return Ok(self.clone());
        }
        let parts = (0..self.rows).into_par_iter().step_by(ROWS).map(|first| {
            let part = self.slice(first..self.rows.min(first + ROWS));
            Self::from_tensor(&part.tensor(DType::F32, &Device::Cpu)?, kind)
        });
        Ok(Self::stack(&parts.collect::<Result<Vec<_>>>()?))
    }

    pub fn tensor(&self, dtype: DType, device: &Device) -> Result<Tensor> {
        if let Some(variable) = &self.variable {
            return variable.to_dtype(dtype);
        }
        match self.dtype() {
            Some(own) => {
                Tensor::from_raw_buffer(self.bytes(), own, &[self.rows, self.columns], device)
            }
            None => self.qtensor(&Device::Cpu)?.dequantize(device),
        }?
        .to_dtype(dtype)
    }

    /// These rows in F32, through which gradients flow in training.
    pub fn look_up(&self, rows: impl Iterator<Item = u32>, device: &Device) -> Result<Tensor> {
        match &self.variable {
            Some(variable) => variable.index_select(&Tensor::from_iter(rows, device)?, 0),
            None => self.select(rows.map(|row| row as usize)).tensor(DType::F32, device),
        }
    }

    pub fn vector(&self, device: &Device) -> Result<Tensor> {
        self.tensor(DType::F32, device)?.flatten_all()
    }

    pub fn qtensor(&self, device: &Device) -> Result<QTensor> {
        let shape = if self.columns == 1 { vec![self.rows] } else { vec![self.rows, self.columns] };
        qtensor_from_ggml(self.kind, self.bytes(), shape, device)
    }
}
