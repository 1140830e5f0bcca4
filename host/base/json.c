#include "host/base/json.h"

#include <math.h>
#include <string.h>

#include "host/base/encoding.h"

json_t *json_number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_text(const char *string) {
    json_t *value = json_string(string);
    if (value)
        return value;
    text utf8 = {0};
    text_add_utf8(&utf8, string);
    value = json_string(text_string(&utf8));
    text_destroy(&utf8);
    return value;
}

stampede_status json_put(json_t *object, const char *key, json_t *value, stampede_error *error) {
    return json_object_set_new(object, key, value) == 0 ? STAMPEDE_OK : NO_MEMORY(error);
}

stampede_status json_add(json_t *array, json_t *value, stampede_error *error) {
    return json_array_append_new(array, value) == 0 ? STAMPEDE_OK : NO_MEMORY(error);
}
