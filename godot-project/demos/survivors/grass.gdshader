// A chequered ground that stays put as the rectangle that it is drawn on follows the player.
shader_type canvas_item;

varying vec2 place;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 0.0, 1.0)).xy;
}

void fragment() {
	vec2 square = floor(place / 100.0);
	COLOR = vec4(vec3(0.09, 0.14, 0.15) + 0.012 * mod(square.x + square.y, 2.0), 1.0);
}
