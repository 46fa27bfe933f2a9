#version 330 core
// A triangle of red, green and blue corners, which turns and grows with `progress`.

uniform float progress;
out vec3 color;

void main() {
    float angle = radians(360.0 * progress + 120.0 * gl_VertexID);
    gl_Position = vec4(mix(0.3, 1.5, progress) * vec2(cos(angle), sin(angle)), 0.0, 1.0);
    color = vec3(equal(ivec3(gl_VertexID), ivec3(0, 1, 2)));
}
