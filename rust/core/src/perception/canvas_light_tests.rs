//! The textures, blend modes and shadows of 2D lights.

use crate::base::random_testing::{Scatter, assert_near, for_seeds, points_along};
use crate::perception::{Blend, LightTexture, Occluder};
use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

fn square(is_closed: bool, culled_side: f32) -> Occluder {
    let points = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(Vec2::from).to_vec();
    Occluder { points, is_closed, culled_side }
}

#[test]
fn a_closed_occluder_shades_the_points_whose_line_to_the_light_passes_through_it() {
    for_seeds(500, |random| {
        let (light, point) = (random.place(1.0).normalize() * 3.0, random.place(4.0));
        let reach = points_along(light, point, 500)
            .map(|at| at.abs().max_element())
            .fold(f32::MAX, f32::min);
        let is_shaded = square(true, 0.0).shades(light.xz(), point.xz());
        assert!(
            (reach - 1.0).abs() < 0.02 || is_shaded == (reach < 1.0),
            "from {light} to {point}"
        );
    });
}

#[test]
fn an_open_occluder_lacks_the_edge_from_its_last_point_to_its_first() {
    let is_shaded = |light: Vec2| {
        [true, false].map(|is_closed| square(is_closed, 0.0).shades(light, Vec2::ZERO))
    };
    assert_eq!(is_shaded(Vec2::X * -5.0), [true, false]);
    assert_eq!(is_shaded(Vec2::X * 5.0), [true, true]);
}

#[test]
fn culling_one_side_lights_the_inside_of_an_occluder_and_keeps_the_shadow_behind_it() {
    let light = Vec2::new(-5.0, 0.1);
    let shaded =
        |side| [Vec2::ZERO, Vec2::X * 5.0].map(|point| square(true, side).shades(light, point));
    assert_eq!([1.0, -1.0].map(shaded), [[false, true], [true, true]]);
    let is_let_out = |side| !square(true, side).shades(Vec2::ZERO, light);
    assert_eq!([1.0, -1.0].map(is_let_out), [false, true]);
}

#[test]
fn a_texture_gives_each_pixel_at_its_centre_and_blends_between_them() {
    let alphas = [0, 51, 102, 153, 204, 255];
    let texture =
        LightTexture::new(3, alphas.map(|alpha| [255, 0, 0, alpha]).as_flattened()).unwrap();
    let alpha_at = |column: f32, row: f32| {
        texture.sample(Vec2::new((column + 0.5) / 3.0, (row + 0.5) / 2.0)).w
    };
    for (index, alpha) in alphas.into_iter().enumerate() {
        assert_near(
            alpha_at((index % 3) as f32, (index / 3) as f32),
            f32::from(alpha) / 255.0,
            1e-5,
        );
    }
    assert_near(alpha_at(0.5, 0.5), 0.4, 1e-5);
    assert_eq!(texture.sample(Vec2::ONE), Vec4::new(1.0, 0.0, 0.0, 1.0));
    assert_eq!(texture.sample(Vec2::ZERO), Vec4::X);
}

#[test]
fn bytes_that_fill_no_rectangle_make_no_texture() {
    for (width, pixels) in [(0, 4), (3, 4), (2, 0)] {
        assert!(LightTexture::new(width, &vec![0; 4 * pixels]).is_none());
    }
}

#[test]
fn an_unreadable_texture_fades_evenly_to_its_edge() {
    let alphas = [(0.5, 0.5), (0.75, 0.5), (0.5, 0.0), (1.0, 1.0)]
        .map(|uv| LightTexture::sample_disc(uv.into()).w);
    assert_eq!(alphas, [1.0, 0.5, 0.0, 0.0]);
}

#[test]
fn a_half_strength_light_adds_subtracts_or_mixes_half_its_colour() {
    let (under, red) = (Vec3::splat(0.5), Vec4::new(1.0, 0.0, 0.0, 0.5));
    let results =
        [Blend::Add, Blend::Subtract, Blend::Mix].map(|blend| blend.apply(under, red).to_array());
    assert_eq!(results, [[1.0, 0.5, 0.5], [0.0, 0.5, 0.5], [0.75, 0.25, 0.25]]);
}
