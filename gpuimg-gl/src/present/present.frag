#version 330 core
// Draws a picture over a checkerboard. A magnified texel is a square, and minified ones are averaged.

uniform sampler2D picture;
// The texel coordinates at the window's bottom left corner, and their steps for each pixel.
uniform vec4 placement;
uniform int channels;
// 0 for none, 1 for straight, 2 for premultiplied.
uniform int alpha_kind;
// For linear light, its gain; otherwise 0.
uniform vec4 gain;

out vec4 color;

const float MOST_TAPS = 16.0;

// Premultiplied.
vec4 texel_at(vec2 at) {
    vec4 texel = texelFetch(picture, clamp(ivec2(floor(at)), ivec2(0), textureSize(picture, 0) - 1), 0);
    texel = mix(clamp(texel, -1e30, 1e30), vec4(0.0), isnan(texel));
    if (channels == 1) texel = vec4(texel.rrr, 1.0);
    if (channels == 2 && alpha_kind != 0) texel = texel.rrrg;
    texel.a = alpha_kind == 0 ? 1.0 : clamp(texel.a, 0.0, 1.0);
    return alpha_kind == 1 ? vec4(texel.rgb * texel.a, texel.a) : texel;
}

vec3 encode_srgb(vec3 light) {
    return mix(12.92 * light, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, greaterThan(light, vec3(0.0031308)));
}

void main() {
    vec2 centre = placement.xy + gl_FragCoord.xy * placement.zw;
    vec2 taps = clamp(ceil(abs(placement.zw) - 1e-3), 1.0, MOST_TAPS);
    vec4 sum = vec4(0.0);
    for (float y = 0.5; y < taps.y; y++) {
        for (float x = 0.5; x < taps.x; x++) sum += texel_at(centre + (vec2(x, y) / taps - 0.5) * placement.zw);
    }

    vec3 value = sum.a > 0.0 ? sum.rgb / sum.a : vec3(0.0);
    value = gain.x > 0.0 ? encode_srgb(clamp(value * gain.x, 0.0, 1.0)) : clamp(value, 0.0, 1.0);
    ivec2 square = ivec2(gl_FragCoord.xy) / 8;
    vec3 behind = vec3((square.x + square.y) % 2 == 0 ? 0.4 : 0.6);
    color = vec4(mix(behind, value, sum.a / (taps.x * taps.y)), 1.0);
}
