//! Where each node of the graph stands. It is worked out here, so the page opens at once and is the same every time.

use foldhash::HashMap;
use rayon::prelude::*;

use super::graph::Graph;

type Point = [f32; 2];

const ROUNDS: usize = 120;
/// Each round, a node is pushed by this many others as a sample of all, and by at most this many of its close neighbours.
const SAMPLED: usize = 48;
const GRAVITY: f32 = 0.6;

/// Links pull and nodes repel. One unit is about the room that a node needs.
pub fn layout(graph: &Graph) -> Vec<Point> {
    let count = graph.nodes.len();
    // A sunflower spiral starts them evenly spread, with the pages of a folder near each other.
    let seed = |at: usize| [f32::cos, f32::sin].map(|wave| (at as f32 + 0.5).sqrt() * wave(at as f32 * 2.399_963));
    let mut points: Vec<Point> = (0..count).map(seed).collect();
    let cell = |point: Point| point.map(|axis| (axis / 1.5).floor() as i32);
    let samples = SAMPLED.min(count);
    let strides: Vec<usize> = (0..samples).map(|step| step * count / samples).collect();
    for round in 0..ROUNDS {
        let mut grid = HashMap::<[i32; 2], Vec<usize>>::default();
        points.iter().enumerate().for_each(|(at, point)| grid.entry(cell(*point)).or_default().push(at));
        let longest_step = (count as f32).sqrt() * 0.2 * (1.0 - round as f32 / ROUNDS as f32).powi(3) + 0.03;
        // In the last rounds the nodes only make room for each other.
        let is_settling = round >= ROUNDS * 5 / 6;
        let moved =
            |at: usize| {
                let (own, node) = (points[at], &graph.nodes[at]);
                // With no link to hold it, a node would drift far out and shrink the rest.
                let gravity = if node.outbound.is_empty() && node.inbound.is_empty() { 2.0 * GRAVITY } else { GRAVITY };
                let mut force = own.map(|axis| if is_settling { 0.0 } else { -gravity * axis });
                let [x, y] = cell(own);
                let near = (0..9).filter_map(|step| grid.get(&[x + step % 3 - 1, y + step / 3 - 1])).flatten();
                for other in near.take(SAMPLED) {
                    push(&mut force, own, points[*other], |distance| (1.2 - distance).max(0.0) / distance);
                }
                if !is_settling {
                    let weight = count as f32 / strides.len() as f32;
                    let first = (at + round * 7919) % count;
                    for stride in &strides {
                        let other = if first + stride < count { first + stride } else { first + stride - count };
                        push(&mut force, own, points[other], |distance| weight / (distance * distance + weight * 0.1));
                    }
                    let slack = ((node.outbound.len() + node.inbound.len()) as f32).sqrt();
                    for other in node.outbound.iter().chain(&node.inbound) {
                        push(&mut force, own, points[*other], |distance| -distance.sqrt() / slack);
                    }
                }
                let scale = (if is_settling { 0.4 } else { longest_step } / force[0].hypot(force[1]))
                    .min(if is_settling { 0.5 } else { 0.15 });
                [own[0] + force[0] * scale, own[1] + force[1] * scale]
            };
        points = (0..count).into_par_iter().with_min_len(256).map(moved).collect();
    }
    points
}

/// Adds what one node does to another. `strength` goes by their distance, and pulls where it is negative.
fn push(force: &mut Point, own: Point, other: Point, strength: impl Fn(f32) -> f32) {
    let away = [own[0] - other[0], own[1] - other[1]];
    let strength = strength((away[0] * away[0] + away[1] * away[1]).sqrt().max(0.01));
    *force = [force[0] + away[0] * strength, force[1] + away[1] * strength];
}
