/* Values wait on a stack until their array or object ends, and then move to the tree side by side.
 * simdjson's On Demand parser is used since its other one refuses whole numbers past 64 bits. */
#include "formats/reader/json_tree.h"

#define SIMDJSON_DEVELOPMENT_CHECKS 0 /* NOLINT(readability-identifier-naming) */
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <new>
#include <vector>

namespace
{

namespace ondemand = simdjson::ondemand;

constexpr size_t smallest_block = size_t(1) << 12, largest_block = size_t(1) << 22;

struct builder {
    gn_json_allocator *allocate;
    void *user;
    char *next = nullptr;
    size_t room = 0, block_size = smallest_block;
    std::vector<gn_json_value> stack = {};
};

void *take(builder &b, size_t bytes)
{
    bytes += -bytes % alignof(gn_json_value);
    if (bytes > b.room) {
        b.room = std::max(bytes, b.block_size);
        b.block_size = std::min(2 * b.block_size, largest_block);
        b.next = static_cast<char *>(b.allocate(b.user, b.room));
        if (b.next == nullptr)
            throw std::bad_alloc();
    }
    b.room -= bytes;
    b.next += bytes;
    return b.next - bytes;
}

const char *keep_text(builder &b, std::string_view text)
{
    auto *copy = static_cast<char *>(take(b, text.size() + 1));
    copy[text.copy(copy, text.size())] = '\0';
    return copy;
}

/* Moves the stack's values from `first` on into the tree. */
gn_json_value keep_items(builder &b, size_t first, gn_json_kind kind)
{
    size_t count = b.stack.size() - first;
    size_t sorted_count = kind == GN_JSON_OBJECT && count > GN_JSON_FEW_MEMBERS ? count : 0;
    auto *items = static_cast<gn_json_value *>(
        take(b, count * sizeof(gn_json_value) + sorted_count * sizeof(void *)));
    std::copy_n(b.stack.data() + first, count, items);
    b.stack.resize(first);

    auto **sorted = reinterpret_cast<const gn_json_value **>(items + count);
    for (size_t i = 0; i < sorted_count; i++)
        sorted[i] = items + i;
    std::sort(sorted, sorted + sorted_count,
              [](auto *one, auto *other) { return strcmp(one->key, other->key) < 0; });
    gn_json_value made = {};
    made.items = items;
    made.count = uint32_t(count);
    made.kind = kind;
    return made;
}

/* simdjson 3.0 checks every number, but gets the value wrong if 20 digits or more follow "0.". */
double read_number(ondemand::value value)
{
    std::string_view token = value.raw_json_token();
    double number = value.get_double();
    if (token.size() > 20)
        std::from_chars(token.data(), token.data() + token.size(), number);
    return number;
}

gn_json_value read_value(builder &b, ondemand::value value, int depth);

gn_json_value read_object(builder &b, ondemand::object object, int depth)
{
    size_t first = b.stack.size();
    for (ondemand::field field : object) {
        const char *key = keep_text(b, field.unescaped_key());
        b.stack.push_back(read_value(b, field.value(), depth + 1));
        b.stack.back().key = key;
    }
    return keep_items(b, first, GN_JSON_OBJECT);
}

gn_json_value read_array(builder &b, ondemand::array array, int depth)
{
    size_t first = b.stack.size();
    for (ondemand::value element : array)
        b.stack.push_back(read_value(b, element, depth + 1));
    return keep_items(b, first, GN_JSON_ARRAY);
}

gn_json_value read_value(builder &b, ondemand::value value, int depth)
{
    if (depth > GN_JSON_MAX_DEPTH)
        throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    gn_json_value made = {};
    switch (value.type()) {
    case ondemand::json_type::object:
        return read_object(b, value.get_object(), depth);
    case ondemand::json_type::array:
        return read_array(b, value.get_array(), depth);
    case ondemand::json_type::string: {
        std::string_view text = value.get_string();
        made.string = keep_text(b, text);
        made.count = uint32_t(text.size());
        made.kind = GN_JSON_STRING;
        return made;
    }
    case ondemand::json_type::number:
        made.number = read_number(value);
        made.kind = GN_JSON_NUMBER;
        return made;
    case ondemand::json_type::boolean:
        made.flag = value.get_bool();
        made.kind = GN_JSON_FLAG;
        return made;
    default:
        if (!value.is_null())
            throw simdjson::simdjson_error(simdjson::N_ATOM_ERROR);
        return made;
    }
}

gn_json_value read_objects(builder &b, const simdjson::padded_string &text)
{
    ondemand::parser parser;
    ondemand::document_stream documents = parser.iterate_many(text, text.size());
    for (auto document : documents)
        b.stack.push_back(read_object(b, document.get_object(), 1));
    if (b.stack.empty() || documents.truncated_bytes() != 0)
        throw simdjson::simdjson_error(simdjson::INCOMPLETE_ARRAY_OR_OBJECT);
    return keep_items(b, 0, GN_JSON_ARRAY);
}

} // namespace

gn_status gn_json_tree_build(const char *text, size_t size, gn_json_allocator *allocate, void *user,
                             gn_json_value *objects)
try {
    if (size > simdjson::SIMDJSON_MAXSIZE_BYTES)
        return GN_ERROR_LIMIT;
    simdjson::padded_string padded(text, size);
    if (padded.data() == nullptr)
        return GN_ERROR_MEMORY;
    builder b = {allocate, user};
    *objects = read_objects(b, padded);
    return GN_OK;
} catch (const simdjson::simdjson_error &error) {
    return error.error() == simdjson::MEMALLOC ? GN_ERROR_MEMORY : GN_ERROR_FORMAT;
} catch (const std::bad_alloc &) {
    return GN_ERROR_MEMORY;
}
