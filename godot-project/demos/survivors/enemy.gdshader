// Picks an enemy's frame from the sheet: its kind's row, and the column for the phase of its walk.
shader_type canvas_item;

const vec2 SHEET = vec2(4.0, 3.0);

uniform float row;

void vertex() {
	float frame = floor(fract(INSTANCE_CUSTOM.y + INSTANCE_CUSTOM.z) * SHEET.x);
	UV = (UV + vec2(frame, row)) / SHEET;
}
