#version 450
// Ray marching through a distance field, with value noise for the ground.
layout(push_constant) uniform View { vec2 size; float time; };
layout(location = 0) out vec4 colour;

struct Hit { float distance; int material; };
vec3 sun;

float hash(vec2 p) { return fract(sin(dot(p, vec2(41.3, 289.1))) * 15731.7); }

float noise(vec2 p)
{
    vec2 cell = floor(p), f = fract(p);
    f = f * f * (3.0 - 2.0 * f);
    return mix(mix(hash(cell), hash(cell + vec2(1, 0)), f.x), mix(hash(cell + vec2(0, 1)), hash(cell + vec2(1, 1)), f.x), f.y);
}

mat2 turn(float angle) { return mat2(cos(angle), -sin(angle), sin(angle), cos(angle)); }
float box(vec3 p, vec3 half_size) { vec3 q = abs(p) - half_size; return length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0); }
Hit nearer(Hit a, Hit b) { if (a.distance < b.distance) return a; else return b; }

Hit field(vec3 p)
{
    Hit hit = Hit(p.y + 0.3 * noise(p.xz), 0);
    hit = nearer(hit, Hit(length(p - vec3(1.5, 1.0, 0.0)) - 0.8, 1));
    p.xz = turn(radians(30.0)) * p.xz;
    return nearer(hit, Hit(box(p - vec3(-1.0, 0.7, 0.0), vec3(0.6)), 2));
}

bool march(vec3 from, vec3 along, out Hit hit)
{
    float t = 0.02;
    for (int i = 0; i < 96 && t < 40.0; i++) {
        hit = field(from + along * t);
        if (hit.distance < 0.001 * t) {
            hit.distance = t;
            return true;
        }
        t += hit.distance;
    }
    return false;
}

vec3 normal_at(vec3 p)
{
    vec3 n = vec3(0.0);
    for (int axis = 0; axis < 3; axis++) {
        vec3 e = vec3(0.0);
        e[axis] = 0.001;
        n[axis] = field(p + e).distance - field(p - e).distance;
    }
    return normalize(n);
}

void main()
{
    sun = normalize(vec3(0.6, 0.7, -0.4));
    vec2 p = (2.0 * gl_FragCoord.xy - size) / size.y;
    vec3 eye = vec3(0.0, 2.0, -5.0), along = normalize(vec3(p.x, -p.y - 0.3, 1.0 / tan(radians(30.0))));
    eye.xz *= turn(time);
    along.xz *= turn(time);
    vec3 c = mix(vec3(0.7, 0.8, 0.9), vec3(0.2, 0.4, 0.8), max(along.y, 0.0));
    Hit hit, blocker;
    if (march(eye, along, hit)) {
        vec3 at = eye + along * hit.distance, n = normal_at(at);
        vec3 albedo = hit.material == 0 ? vec3(0.3, 0.4, 0.2) : hit.material == 1 ? vec3(0.8, 0.2, 0.1) : vec3(0.6);
        float light = march(at + n * 0.01, sun, blocker) ? 0.0 : max(dot(n, sun), 0.0);
        c = mix(albedo * (light + 0.15), c, 1.0 - exp(-0.002 * hit.distance * hit.distance));
    }
    colour = vec4(sqrt(c), 1.0);
}
