// Light is added up in a buffer of floats, and then developed like a photograph.

const PRELUDE = `#version 300 es
precision highp float;
`;

const PROJECTION = `${PRELUDE}
uniform mat3 matrix;
uniform vec3 origin;  // from the eye

vec4 project(vec3 offset) {
  vec3 seen = matrix * (origin + offset);
  return vec4(seen.xy, 0.0, seen.z);
}
`;

/** Bodies, as round spots that grow a little as they come near. */
export const SPOT_SHADERS = [
  `${PROJECTION}
  uniform float size, range;
  in vec3 position;
  void main() {
    gl_Position = project(position);
    gl_PointSize = size * clamp(sqrt(range / max(gl_Position.w, 1e-20)), 0.75, 2.0);
  }`,
  `${PRELUDE}
  uniform vec3 colour;
  out vec4 light;
  void main() {
    vec2 offset = 2.0 * gl_PointCoord - 1.0;
    float shape = max(1.0 - dot(offset, offset), 0.0);
    light = vec4(colour * shape * shape * shape, 1.0);
  }`,
];

const CORNER = "vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0";

/** A parallelogram that holds the Galaxy's disk, or else a glow. */
export const PATCH_SHADERS = [
  `${PROJECTION}
  uniform vec3 across, along;
  out vec2 place;
  void main() {
    place = ${CORNER};
    gl_Position = project(place.x * across + place.y * along);
  }`,
  `${PRELUDE}
  uniform sampler2D picture;
  uniform vec3 colour;
  uniform float steepness;  // of a glow, or 0 for the picture
  in vec2 place;
  out vec4 light;
  void main() {
    vec3 texel = texture(picture, place / 2.0 + 0.5).rgb;
    float radius = length(place);
    float glow = exp(-steepness * sqrt(radius * radius + 0.002)) * (1.0 - smoothstep(0.5, 1.0, radius));
    light = vec4(colour * (steepness > 0.0 ? vec3(glow) : texel * texel), 1.0);
  }`,
];

/** Bright light turns white, and never clips. A little noise keeps faint glows free of bands. */
export const DEVELOP_SHADERS = [
  `${PRELUDE}
  out vec2 place;
  void main() {
    place = ${CORNER};
    gl_Position = vec4(place, 0.0, 1.0);
  }`,
  `${PRELUDE}
  uniform sampler2D exposure;
  in vec2 place;
  out vec4 pixel;
  void main() {
    vec3 light = texelFetch(exposure, ivec2(gl_FragCoord.xy), 0).rgb;
    float peak = max(max(light.r, light.g), light.b);
    light += 0.03 * peak * peak / (1.0 + 0.2 * peak);
    float brightness = max(max(light.r, light.g), light.b);
    vec3 tone = mix(light / (1.0 + brightness), light / (1.0 + light), 0.6);
    vec3 night = mix(vec3(0.022, 0.027, 0.060), vec3(0.008, 0.010, 0.024), min(dot(place, place) / 1.5, 1.0));
    float grain = fract(52.98 * fract(dot(gl_FragCoord.xy, vec2(0.0671, 0.00584)))) - 0.5;
    pixel = vec4(night + (1.0 - night) * pow(tone, vec3(0.72)) + grain / 255.0, 1.0);
  }`,
];
