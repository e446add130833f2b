shader_type spatial;

uniform vec3 color : source_color = vec3(0.5);

varying vec3 world_position;
varying vec3 world_normal;

void vertex() {
	world_position = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	world_normal = normalize(mat3(MODEL_MATRIX) * NORMAL);
}

void fragment() {
	// A line every metre, on the two axes that lie in the surface.
	vec3 pixels = abs(fract(world_position - 0.5) - 0.5) / max(fwidth(world_position), 1e-5);
	vec3 lines = (1.0 - min(pixels, 1.0)) * step(abs(world_normal), vec3(0.7));
	ALBEDO = color * (1.0 - 0.14 * max(lines.x, max(lines.y, lines.z)));
	ROUGHNESS = 0.95;
}
