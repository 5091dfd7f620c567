//! Eigenvalues of symmetric matrices: Householder reflections, then implicit QL steps.

use super::matrix::{Matrix, add_multiple, dot, scale};

/// The eigenvalues, in no order, and the eigenvectors as columns.
pub fn decompose(matrix: Matrix) -> (Vec<f64>, Matrix) {
    let identity = Matrix::diagonal(&vec![1.0; matrix.rows]);
    diagonalize(matrix, identity)
}

/// The least eigenvalue and the greatest.
pub fn extremes(matrix: Matrix) -> (f64, f64) {
    let no_vectors = Matrix::zeros(0, matrix.rows);
    let values = diagonalize(matrix, no_vectors).0.into_iter();
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), v| (low.min(v), high.max(v)))
}

/// Applies each rotation to the columns of `vectors` too.
fn diagonalize(mut a: Matrix, mut vectors: Matrix) -> (Vec<f64>, Matrix) {
    let n = a.rows;
    let mut beside = tridiagonalize(&mut a, &mut vectors);
    let mut values: Vec<_> = (0..n).map(|i| a[(i, i)]).collect();
    let negligible = f64::EPSILON * (dot(&values, &values) + dot(&beside, &beside)).sqrt();
    for low in 0..n {
        for _ in 0..50 {
            let high = (low..n).find(|&i| beside[i].abs() <= negligible).unwrap_or(low);
            if high == low {
                break;
            }
            let half = (values[low + 1] - values[low]) / (2.0 * beside[low]);
            let shift =
                values[low] - beside[low] / (half + (half * half + 1.0).sqrt().copysign(half));
            let (mut chased, mut sine, mut cosine, mut moved) =
                (values[high] - shift, 1.0, 1.0, 0.0);
            for i in (low..high).rev() {
                let (bulge, kept) = (sine * beside[i], cosine * beside[i]);
                let length = (bulge * bulge + chased * chased).sqrt();
                beside[i + 1] = length;
                (sine, cosine) = (bulge / length, chased / length);
                let next = values[i + 1] - moved;
                let turned = (values[i] - next) * sine + 2.0 * cosine * kept;
                moved = sine * turned;
                values[i + 1] = next + moved;
                chased = cosine * turned - kept;
                if vectors.rows > 0 {
                    let [left, right] = vectors.columns_mut(i, i + 1);
                    for (l, r) in left.iter_mut().zip(right) {
                        (*l, *r) = (cosine * *l - sine * *r, sine * *l + cosine * *r);
                    }
                }
            }
            values[low] -= moved;
            (beside[low], beside[high]) = (chased, 0.0);
        }
    }
    (values, vectors)
}

/// Leaves the diagonal in `a`, and returns the entries beside it, with a zero after them.
fn tridiagonalize(a: &mut Matrix, vectors: &mut Matrix) -> Vec<f64> {
    let n = a.rows;
    let mut beside = vec![0.0; n];
    let (mut normal, mut image) = (Vec::with_capacity(n), Vec::with_capacity(n));
    for k in 1..n {
        a.column(k - 1)[k..].clone_into(&mut normal);
        let length = dot(&normal, &normal).sqrt().copysign(normal[0]);
        if k + 1 == n || length.abs() < 1e-150 {
            beside[k - 1] = normal[0];
            continue;
        }
        beside[k - 1] = -length;
        normal[0] += length;
        // Scaled so that the reflection is `I - normal normalᵀ`.
        let factor = (length * normal[0]).sqrt().recip();
        scale(&mut normal, factor);
        image.clear();
        image.extend((k..n).map(|j| dot(&a.column(j)[k..], &normal)));
        let along = dot(&image, &normal) / 2.0;
        add_multiple(&mut image, -along, &normal);
        for j in k..n {
            let (u, v) = (normal[j - k], image[j - k]);
            let entries = a.column_mut(j)[k..].iter_mut().zip(normal.iter().zip(&image));
            entries.for_each(|(entry, (normal, image))| *entry -= u * image + v * normal);
        }
        image.clear();
        image.resize(vectors.rows, 0.0);
        (k..n).for_each(|j| add_multiple(&mut image, normal[j - k], vectors.column(j)));
        (k..n).for_each(|j| add_multiple(vectors.column_mut(j), -normal[j - k], &image));
    }
    beside
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_make_the_matrix() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (n, rank) in [(1, 1), (2, 2), (3, 1), (9, 4), (30, 30)] {
            let factor = Matrix::from_fn(n, rank, |_, _| f64::from(rng.i8(-2..3)));
            let matrix = factor.view().times(factor.t());
            let (values, vectors) = decompose(matrix.clone());
            let again = vectors.times(&Matrix::diagonal(&values)).view().times(vectors.t());
            assert!(again.data.iter().zip(&matrix.data).all(|(a, b)| (a - b).abs() < 1e-10));
        }
    }
}
