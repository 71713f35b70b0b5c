//! A fixed pattern in the lowest bits of a tensor's first values.
//!
//! A tensor of 32 values or more gives one bit of each of its first 32, so a program that reads the
//! file by itself finds them at most one rounding step off. A shorter one gives more bits of each.
//! The displaced bits are saved too, so loading restores every value exactly.

use burn::tensor::quantization::QuantStore;
use burn::tensor::{DType, TensorData};

/// Trained weights spell this once in 2^32. Its low half is a huge number in F16 and in BF16, for
/// the sake of a tensor that has only those 16 bits.
const PATTERN: u32 = 0x5B3C_7A69;
const BITS: usize = u32::BITS as usize;
/// The most bits of one float that the pattern takes.
const MAX_DEPTH: usize = 16;

/// `data` with the stamp, and the bits that it displaced.
pub fn apply(data: TensorData) -> (TensorData, u32) {
    let displaced = read(&data);
    (write(data, PATTERN), displaced)
}

/// The dtype in which `data` was stamped, if it was. A loader may have widened it since.
pub fn find(data: &TensorData) -> Option<DType> {
    let own = data.dtype();
    if !own.is_float() {
        return is_stamped(data).then_some(own);
    }
    let count = data.num_elements().min(BITS);
    let bytes = data.as_bytes()[..count * own.size()].to_vec();
    let first = TensorData::from_bytes_vec(bytes, [count], own);
    let dtypes = [own, DType::F32, DType::F16, DType::BF16].into_iter();
    dtypes
        .filter(|&dtype| dtype == own || dtype.size() < own.size())
        .find(|&dtype| is_stamped(&first.clone().convert_dtype(dtype)))
}

/// Undoes [`apply`], in the `dtype` that [`find`] gave.
pub fn remove(data: TensorData, dtype: DType, displaced: u32) -> TensorData {
    match data.dtype() {
        own if own == dtype => write(data, displaced),
        own => write(data.convert_dtype(dtype), displaced).convert_dtype(own),
    }
}

fn is_stamped(data: &TensorData) -> bool {
    let mask = (1u64 << places(data).len()) - 1;
    mask != 0 && read(data) == PATTERN & mask as u32
}

/// Where each bit of the pattern lies, in bits from the start of the little-endian data.
fn places(data: &TensorData) -> Vec<usize> {
    let (stride, depth) = match data.dtype() {
        // The sign is left alone, since a backend extends it when it unpacks a value.
        DType::QFloat(scheme) => match (scheme.store, scheme.size_bits_value()) {
            (QuantStore::Native, bits) => (8, bits - 1),
            (_, bits) => (bits, bits - 1),
        },
        dtype => (8 * dtype.size(), MAX_DEPTH),
    };
    let count = data.num_elements().min(BITS);
    Vec::from_iter((0..BITS.min(count * depth)).map(|bit| bit % count * stride + bit / count))
}

fn read(data: &TensorData) -> u32 {
    let bit_at = |place: usize| u32::from(data.as_bytes()[place / 8] >> (place % 8) & 1);
    let places = places(data).into_iter().enumerate();
    places.map(|(bit, place)| bit_at(place) << bit).sum()
}

fn write(data: TensorData, bits: u32) -> TensorData {
    let mut bytes = data.as_bytes().to_vec();
    for (bit, place) in places(&data).into_iter().enumerate() {
        let (byte, shift) = (&mut bytes[place / 8], place % 8);
        *byte = *byte & !(1 << shift) | ((bits >> bit & 1) as u8) << shift;
    }
    TensorData::from_bytes_vec(bytes, data.shape().clone(), data.dtype())
}
