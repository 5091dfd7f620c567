//! The permutations of variables that keep a problem as it is.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::poly::Poly;

/// A larger group gives way to a subgroup, since it is held as a list.
const LARGEST_GROUP: usize = 128;
/// The nodes of backtracking allowed.
const NODES: usize = 20_000;

/// The image of each variable.
pub type Permutation = Vec<usize>;

pub fn renamed(poly: &Poly, images: &[usize]) -> Poly {
    poly.map_monomials(|m| m.renamed(images))
}

struct Backtracking<'a> {
    /// What each ordered pair of variables does in the polynomials, hashed.
    colours: Vec<Vec<u64>>,
    keeps: &'a dyn Fn(&[usize]) -> bool,
    found: Vec<Permutation>,
    nodes: usize,
}

impl Backtracking<'_> {
    /// Whether it came to the end within the limits.
    fn extend(&mut self, images: &mut Permutation, from: usize) -> bool {
        let (v, n) = (images.len(), self.colours.len());
        self.nodes += 1;
        if v == n {
            self.nodes += 50;
            if (self.keeps)(images) {
                self.found.push(images.clone());
            }
        }
        for image in from..n {
            let colours = &self.colours;
            let agrees =
                |(u, &to): (usize, &usize)| to != image && colours[u][v] == colours[to][image];
            if v < n
                && colours[v][v] == colours[image][image]
                && images.iter().enumerate().all(agrees)
            {
                images.push(image);
                let finished = self.extend(images, 0);
                images.pop();
                if !finished {
                    return false;
                }
            }
        }
        self.found.len() <= LARGEST_GROUP && self.nodes <= NODES
    }
}

/// A group of permutations that pass `keeps`, the identity first. Each must also map the
/// polynomials to one another, up to sign, and fix the variables that occur in none.
pub fn group<'a>(
    variables: usize,
    polys: impl Iterator<Item = &'a Poly>,
    keeps: &dyn Fn(&[usize]) -> bool,
) -> Vec<Permutation> {
    let mut colours = vec![vec![0u64; variables]; variables];
    for (m, c) in polys.flat_map(Poly::terms) {
        let term = (m.degree(), c.to_f64().abs().to_bits());
        for ((u, d), (v, e)) in m.powers().flat_map(|a| m.powers().map(move |b| (a, b))) {
            let hash = FxBuildHasher.hash_one((term, d, e));
            colours[u][v] = colours[u][v].wrapping_add(hash.wrapping_mul(hash | 1));
        }
    }
    for (v, row) in colours.iter_mut().enumerate().filter(|(v, row)| row[*v] == 0) {
        row[v] = v as u64;
    }
    let found = vec![(0..variables).collect()];
    let mut search = Backtracking { colours, keeps, found, nodes: 0 };
    // Each round adds the permutations that first move `v`, so that `found` is again a group.
    for v in (0..variables).rev() {
        let order = search.found.len();
        if !search.extend(&mut (0..v).collect(), v + 1) {
            search.found.truncate(order);
            break;
        }
    }
    search.found
}
