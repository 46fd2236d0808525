//! The numbers of an accessor, however they are stored: strided, quantized or sparse.

use gltf::json::{
    Accessor, Index,
    accessor::{ComponentType, GenericComponentType, IndexComponentType},
    buffer::View,
    validation::Checked::Valid,
};

use super::document::{Gltf, item};
use crate::file::MOST_TRIANGLES;

/// Enough for the most triangles, with no vertex shared.
const MOST_NUMBERS: u64 = 9 * MOST_TRIANGLES as u64;

const BROKEN: &str = "has an accessor that is of the wrong type, or outside its buffer";

/// Every type fits in an `f64`.
fn number(kind: ComponentType, bytes: &[u8]) -> f64 {
    match (kind, bytes) {
        (ComponentType::I8, &[a, ..]) => a.cast_signed().into(),
        (ComponentType::U8, &[a, ..]) => a.into(),
        (ComponentType::I16, &[a, b, ..]) => i16::from_le_bytes([a, b]).into(),
        (ComponentType::U16, &[a, b, ..]) => u16::from_le_bytes([a, b]).into(),
        (ComponentType::U32, &[a, b, c, d, ..]) => u32::from_le_bytes([a, b, c, d]).into(),
        (ComponentType::F32, &[a, b, c, d, ..]) => f32::from_le_bytes([a, b, c, d]).into(),
        _ => 0.0,
    }
}

/// Brings a normalized integer to its range, which ends at 1.
fn normalized(kind: ComponentType, number: f64) -> f64 {
    let largest = match kind {
        ComponentType::I8 => i8::MAX.into(),
        ComponentType::U8 => u8::MAX.into(),
        ComponentType::I16 => i16::MAX.into(),
        ComponentType::U16 => u16::MAX.into(),
        ComponentType::U32 | ComponentType::F32 => return number,
    };
    f64::max(number / f64::max(largest, 1.0), -1.0)
}

impl Gltf {
    /// Its elements, which must have `N` numbers each.
    pub(super) fn floats<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f32; N]>, String> {
        self.elements(index, |number| number as f32)
    }

    pub(super) fn integers<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[u32; N]>, String> {
        let kind = item(&self.json.accessors, index, "an accessor")?.component_type;
        if matches!(kind, Valid(GenericComponentType(ComponentType::F32))) {
            return Err(BROKEN.to_owned());
        }
        self.elements(index, |number| number as u32)
    }

    fn elements<const N: usize, T: Copy>(
        &self,
        index: Index<Accessor>,
        convert: fn(f64) -> T,
    ) -> Result<Vec<[T; N]>, String> {
        let accessor = item(&self.json.accessors, index, "an accessor")?;
        let (Valid(GenericComponentType(kind)), Valid(shape)) = (accessor.component_type, accessor.type_)
        else {
            return Err(BROKEN.to_owned());
        };
        // One without a view has no bytes to bound it, but the mesh that it changes has.
        let most = self.buffers.iter().map(Vec::len).sum::<usize>() as u64;
        if shape.multiplicity() != N || !(1..=most).contains(&accessor.count.0) {
            return Err(BROKEN.to_owned());
        }
        if accessor.count.0 * N as u64 > MOST_NUMBERS {
            return Err(format!("has an accessor that is over the limit of {MOST_NUMBERS} numbers"));
        }
        let (count, size) = (accessor.count.0 as usize, N * kind.size());
        let element = |bytes: &[u8]| {
            std::array::from_fn(|part| {
                let number = number(kind, &bytes[part * kind.size()..]);
                convert(if accessor.normalized { normalized(kind, number) } else { number })
            })
        };
        let mut elements = match accessor.buffer_view {
            Some(view) => {
                let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
                self.slices(view, offset, count, size).ok_or(BROKEN)?.map(element).collect()
            }
            None => vec![[convert(0.0); N]; count],
        };
        if let Some(sparse) = &accessor.sparse {
            let (indices, values) = (&sparse.indices, &sparse.values);
            let Valid(IndexComponentType(index_kind)) = indices.component_type else {
                return Err(BROKEN.to_owned());
            };
            let count = sparse.count.0.min(most) as usize;
            let places = self.slices(indices.buffer_view, indices.byte_offset.0, count, index_kind.size());
            let values = self.slices(values.buffer_view, values.byte_offset.0, count, size);
            for (place, value) in places.ok_or(BROKEN)?.zip(values.ok_or(BROKEN)?) {
                *elements.get_mut(number(index_kind, place) as usize).ok_or(BROKEN)? = element(value);
            }
        }
        Ok(elements)
    }

    /// The bytes of each element, or `None` if any is outside the view.
    fn slices(
        &self,
        view: Index<View>,
        offset: u64,
        count: usize,
        size: usize,
    ) -> Option<impl Iterator<Item = &[u8]>> {
        let view = self.json.buffer_views.get(view.value())?;
        let start = usize::try_from(view.byte_offset.map_or(0, |offset| offset.0)).ok()?;
        let bytes = self.buffers.get(view.buffer.value())?.get(start..)?;
        let bytes = bytes.get(..view.byte_length.0.try_into().ok()?)?.get(offset.try_into().ok()?..)?;
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0).unwrap_or(size);
        let end = count.checked_sub(1)?.checked_mul(stride)?.checked_add(size)?;
        Some(bytes.get(..end).filter(|_| stride >= size)?.chunks(stride))
    }
}
