shader_type spatial;

uniform vec3 color : source_color = vec3(0.5);
// As block.gd's Pattern: stone, planks, leaves, land, wallpaper, tiles, brick, plain.
uniform int pattern = 0;

varying vec3 world_position;
varying vec3 world_normal;

float hash(vec2 cell) {
	return fract(sin(dot(cell, vec2(41.37, 289.13))) * 4375.85);
}

float noise(vec2 at) {
	vec2 cell = floor(at);
	vec2 blend = smoothstep(0.0, 1.0, fract(at));
	float low = mix(hash(cell), hash(cell + vec2(1, 0)), blend.x);
	float high = mix(hash(cell + vec2(0, 1)), hash(cell + vec2(1, 1)), blend.x);
	return mix(low, high, blend.y);
}

// The shade of staggered slabs with dark joints, which fade before they can flicker.
float slabs(vec2 at, vec2 size) {
	vec2 grid = at / size + 0.013;
	vec2 pixel = fwidth(at) + 1e-4;
	grid.x += 0.5 * floor(grid.y);
	vec2 to_joint = (0.5 - abs(fract(grid) - 0.5)) * size;
	vec2 joint = (1.0 - smoothstep(vec2(0.012), 0.012 + pixel, to_joint)) * min(0.03 / pixel, 1.0);
	return (0.88 + 0.2 * hash(floor(grid))) * (1.0 - 0.35 * max(joint.x, joint.y));
}

// Dark gaps between round leaves of many shades.
float leaves(vec2 at) {
	float shade = 0.35;
	for (int layer = 0; layer < 3; layer++) {
		vec2 grid = at * 5.0 + float(layer) * vec2(0.37, 0.61);
		float seed = hash(floor(grid) + float(layer));
		vec2 offset = fract(grid) - 0.5 + (seed - 0.5) * 0.2;
		shade = abs(offset.x) * 0.5 + length(offset) < 0.45 ? 0.55 + 0.15 * float(layer) + 0.35 * seed : shade;
	}
	return shade;
}

void vertex() {
	world_position = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	world_normal = normalize(mat3(MODEL_MATRIX) * NORMAL);
}

void fragment() {
	bool is_top = abs(world_normal.y) > 0.7;
	vec2 along = normalize(vec2(world_normal.z, -world_normal.x) + 1e-5);
	vec2 at = is_top ? world_position.xz : vec2(dot(world_position.xz, along), world_position.y);
	ALBEDO = color * (0.92 + 0.16 * noise(at * 0.6));
	if (pattern == 0) {
		ALBEDO *= slabs(at, is_top ? vec2(1.6, 1.1) : vec2(0.9, 0.4));
	} else if (pattern == 1) {
		ALBEDO *= slabs(at.yx, vec2(9.0, 0.32));
	} else if (pattern == 2) {
		ALBEDO *= leaves(at);
	} else if (pattern == 3) {
		vec2 plan = world_position.xz;
		vec3 turf = color * mix(vec3(0.85, 0.95, 0.9), vec3(1.3, 1.15, 0.85), noise(plan * 0.09));
		vec3 rock = vec3(0.47, 0.41, 0.36) * (0.7 + 0.4 * noise(vec2(plan.x * 0.2, world_position.y * 1.5)));
		float flatness = abs(normalize(cross(dFdx(world_position), dFdy(world_position))).y);
		ALBEDO = mix(rock, turf * (0.94 + 0.12 * noise(plan * 1.3)), smoothstep(0.4, 0.6, flatness));
		ALBEDO *= mix(0.25, 1.0, smoothstep(-12.0, -3.0, world_position.y));
	} else if (pattern == 4) {
		// Panelling below and stripes above, on each storey of 3.2 m.
		float height = mod(at.y + 0.001, 3.2);
		vec3 panelling = vec3(0.42, 0.27, 0.17) * (height > 0.72 ? 1.25 : slabs(vec2(at.x, 0.5), vec2(0.6, 1.0)));
		ALBEDO = height < 0.8 ? panelling : ALBEDO * (0.9 + 0.1 * smoothstep(-0.2, 0.2, sin(at.x * 20.0)));
		ALBEDO = is_top ? vec3(0.13, 0.12, 0.16) : ALBEDO;
	} else if (pattern == 5) {
		vec2 wave = sin(at * PI / 0.8);
		ALBEDO *= mix(0.62, 1.0, smoothstep(-0.02, 0.02, wave.x * wave.y));
	} else if (pattern == 6) {
		ALBEDO = is_top ? vec3(0.13, 0.12, 0.16) : ALBEDO * slabs(at, vec2(0.5, 0.2));
	}
	ROUGHNESS = 0.95;
}
