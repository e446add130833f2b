shader_type spatial;
// Swings the legs and the arms by the phase in the custom data. The mesh's origin is at its feet.

varying vec3 tint;

void vertex() {
	float pace = min(INSTANCE_CUSTOM.x / 2.0, 1.0);
	float swing = sin(INSTANCE_CUSTOM.y * TAU) * pace * sign(VERTEX.x);
	tint = mix(vec3(0.16, 0.05, 0.07), vec3(0.42, 0.12, 0.08), INSTANCE_CUSTOM.z);
	tint = VERTEX.y > 1.42 ? vec3(0.42, 0.55, 0.3) : tint;
	tint = mix(tint, vec3(1.0, 0.6, 0.15), INSTANCE_CUSTOM.w);
	VERTEX.z += swing * 0.55 * max(0.8 - VERTEX.y, 0.0);
	VERTEX.y += swing * 0.25 * max(-0.2 - VERTEX.z, 0.0) * step(1.0, VERTEX.y);
	VERTEX *= 0.9 + 0.15 * INSTANCE_CUSTOM.z;
}

void fragment() {
	ALBEDO = tint;
	ROUGHNESS = 0.9;
}
