// vkCmdConvertCooperativeVectorMatrixNV. Each invocation makes whole words of the destination, with the bits that
// src/matrix/ gives on the host. It needs no feature but device addresses. After a change, make convert.inc again:
//
//     scripts/python test/layer/converter_words.py > layer/convert.inc
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

layout(local_size_x = 64) in;

layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };

// As in convert_on_device.c. A line is a row, or a column in the column-major layout.
struct Matrix {
    uvec2 address;
    uint type, element_size; // The size is as stored: format version 2 gives FP8 two bytes.
    uint by_columns, is_optimal;
    uint pitch; // The bytes of a line with its padding.
    uint size;
};

layout(push_constant) uniform Conversion {
    Matrix from, to;
    uint rows, columns;
};

const uint F16 = 0, F32 = 1, E4M3 = 1000491002, E5M2 = 1000491003;
const uint BAND_LINES = 4, CHUNK_BYTES = 16, TILE_BYTES = 64;

struct Float {
    int fraction_bits, bias;
    uint largest, sign;
};

Float float_of(uint type)
{
    return type == F16 ? Float(10, 15, 0x7bff, 0x8000) : type == F32 ? Float(23, 127, 0x7f7fffff, 0x80000000)
         : type == E4M3 ? Float(3, 7, 0x7e, 0x80) : Float(2, 15, 0x7b, 0x80);
}

uint quiet_nan(Float format)
{
    return (format.largest + 1) | 1u << (format.fraction_bits - 1);
}

// The value has at most 24 bits.
uint shift_to_nearest_even(uint value, int shift)
{
    if (shift <= 0)
        return value << -shift;
    return shift > 25 ? 0 : (value + (1u << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

uint convert_magnitude(Float given, Float wanted, uint bits)
{
    if (bits > given.largest)
        return bits == given.largest + 1 && bits != quiet_nan(given) ? wanted.largest + 1 : quiet_nan(wanted);
    if (bits == 0)
        return 0;
    uint one = 1u << given.fraction_bits;
    uint significand = bits < one ? bits : one | (bits & (one - 1));
    int leading_zeros = given.fraction_bits - findMSB(significand);
    int exponent = max(int(bits >> given.fraction_bits), 1) - given.bias + wanted.bias - leading_zeros;
    int subnormal_shift = max(1 - exponent, 0);
    uint result = uint(exponent + subnormal_shift - 1) << wanted.fraction_bits;
    result += shift_to_nearest_even(significand << leading_zeros, given.fraction_bits - wanted.fraction_bits + subnormal_shift);
    return min(result, wanted.largest + 1);
}

uint convert_float(uint given_type, uint wanted_type, uint bits)
{
    Float given = float_of(given_type), wanted = float_of(wanted_type);
    return convert_magnitude(given, wanted, bits & ~given.sign) | ((bits & given.sign) != 0 ? wanted.sign : 0);
}

bool is_widened(Matrix m)
{
    return (m.type == E4M3 || m.type == E5M2) && m.element_size == 2;
}

uint convert(uint bits)
{
    if (from.type == to.type && from.element_size == to.element_size)
        return bits;
    if (is_widened(from))
        bits = from.type == E5M2 ? bits >> 8 : convert_float(F16, E4M3, bits);
    if (from.type != to.type)
        bits = convert_float(from.type, to.type, bits);
    if (is_widened(to))
        bits = to.type == E5M2 ? bits << 8 : convert_float(E4M3, F16, bits);
    return bits;
}

uint read_element(uvec2 row_and_column)
{
    uvec2 place = from.by_columns != 0 ? row_and_column.yx : row_and_column;
    uint line = place.x, byte = place.y * from.element_size;
    uint at = from.is_optimal == 0 ? line * from.pitch + byte
            : (line - line % BAND_LINES) * from.pitch + line % BAND_LINES * CHUNK_BYTES + byte / CHUNK_BYTES * TILE_BYTES + byte % CHUNK_BYTES;
    return bitfieldExtract(Words(from.address).words[at / 4], int(at % 4 * 8), int(from.element_size * 8));
}

// Beyond the matrix where the byte is padding.
uvec2 row_and_column_at(uint at)
{
    uvec2 place = uvec2(at / to.pitch, at % to.pitch);
    if (to.is_optimal != 0) {
        uint band = at / (BAND_LINES * to.pitch), within = at % (BAND_LINES * to.pitch);
        place = uvec2(band * BAND_LINES + within % TILE_BYTES / CHUNK_BYTES, within / TILE_BYTES * CHUNK_BYTES + within % CHUNK_BYTES);
    }
    place.y /= to.element_size;
    return to.by_columns != 0 ? place.yx : place;
}

void main()
{
    for (uint index = gl_GlobalInvocationID.x; index < (to.size + 3) / 4; index += gl_NumWorkGroups.x * 64) {
        uint word = 0, mask = to.is_optimal != 0 ? ~0u : 0;
        for (uint byte = 0; byte < 4; byte += to.element_size) {
            uvec2 place = row_and_column_at(4 * index + byte);
            if (place.x < rows && place.y < columns) {
                word |= convert(read_element(place)) << 8 * byte;
                mask |= ~0u >> (32 - 8 * to.element_size) << 8 * byte;
            }
        }
        // The bytes between rows are the application's.
        if (mask == ~0u) {
            Words(to.address).words[index] = word;
        } else if (mask != 0) {
            atomicAnd(Words(to.address).words[index], ~mask);
            atomicOr(Words(to.address).words[index], word);
        }
    }
}
