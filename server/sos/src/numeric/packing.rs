//! A symmetric matrix as the list of its upper triangle.

/// The places of an upper triangle, by columns.
pub fn triangle(order: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..order).flat_map(|j| (0..=j).map(move |i| (i, j)))
}

/// The position of an entry of a symmetric matrix in `triangle`.
pub fn position(i: usize, j: usize) -> usize {
    i.max(j) * (i.max(j) + 1) / 2 + i.min(j)
}
