#include "attribute/attribute.h"

#include "attribute/keyval.h"
#include "error/error.h"

#include <stdlib.h>

struct attribute {
    SLIST_ENTRY(attribute) link;
    struct keyval *keyval;
    void *value;
    int width;    /* of the Fortran integer that the value is; 0 if it is a pointer */
    int narrow;   /* the value again, for C to point to */
    bool leaving; /* its delete callback is running; only that callback's caller may remove it */
};

static struct attribute *new_attribute(struct keyval *keyval, void *value)
{
    struct attribute *attribute = malloc(sizeof *attribute);

    if (attribute) {
        *attribute = (struct attribute){.keyval = keyval, .value = value};
        keyval->references++;
    }
    return attribute;
}

static void set_width(struct attribute *attribute, int width)
{
    attribute->width = width;
    attribute->narrow = (int)(intptr_t)attribute->value;
}

static void *value_in_c(struct attribute *attribute)
{
    if (attribute->width == 0)
        return attribute->value;
    return attribute->width == sizeof(int) ? (void *)&attribute->narrow : &attribute->value;
}

static void *value_for_callbacks(struct attribute *attribute)
{
    return attribute->keyval->adapters->attribute_width ? attribute->value : value_in_c(attribute);
}

static void discard(struct attribute *attribute)
{
    keyval_release(attribute->keyval);
    free(attribute);
}

static struct attribute *take_first(struct attributes *list)
{
    struct attribute *first = SLIST_FIRST(list);

    SLIST_REMOVE_HEAD(list, link);
    return first;
}

static void discard_all(struct attributes *list)
{
    while (!SLIST_EMPTY(list))
        discard(take_first(list));
}

static struct attribute *find(const struct object *object, const struct keyval *keyval)
{
    struct attribute *attribute;

    SLIST_FOREACH (attribute, &object->attributes, link)
        if (attribute->keyval == keyval)
            break;
    return attribute;
}

/* Takes NULL too. */
static int delete_one(struct object *object, struct attribute *attribute)
{
    if (!attribute || attribute->leaving)
        return MPI_SUCCESS;

    attribute->leaving = true;
    int code = keyval_call_delete(attribute->keyval, object, value_for_callbacks(attribute));
    attribute->leaving = false;
    if (code)
        return code;

    SLIST_REMOVE(&object->attributes, attribute, attribute, link);
    discard(attribute);
    return MPI_SUCCESS;
}

int attribute_set(void *any, int key, void *value)
{
    struct object *object = any;
    struct keyval *keyval;
    int code = keyval_find(object->class, key, &keyval);

    if (code)
        return code;

    struct attribute *attribute = new_attribute(keyval, value);
    if (!attribute)
        return fail_no_memory();

    code = delete_one(object, find(object, keyval));
    if (code)
        discard(attribute);
    else
        SLIST_INSERT_HEAD(&object->attributes, attribute, link);
    return code;
}

int attribute_get(void *any, int key, void **value, int *found)
{
    struct object *object = any;
    struct keyval *keyval;
    int code = keyval_find(object->class, key, &keyval);

    if (code)
        return code;
    if (!value)
        return fail(MPI_ERR_ARG, "attribute_val is NULL");

    struct attribute *attribute = find(object, keyval);
    *found = attribute != NULL;
    if (attribute)
        *value = value_in_c(attribute);
    return MPI_SUCCESS;
}

void attribute_mark(void *any, int key, int width)
{
    struct attribute *attribute = any ? find(any, keyval_numbered(key)) : NULL;

    if (attribute)
        set_width(attribute, width);
}

intptr_t attribute_number(void *any, int key)
{
    const struct attribute *attribute = any ? find(any, keyval_numbered(key)) : NULL;

    return attribute ? (intptr_t)attribute->value : 0;
}

int attribute_delete(void *any, int key)
{
    struct object *object = any;
    struct keyval *keyval;
    int code = keyval_find(object->class, key, &keyval);

    return code ? code : delete_one(object, find(object, keyval));
}

int attributes_delete_all(void *any)
{
    struct object *object = any;
    int code = MPI_SUCCESS;

    while (!code && !SLIST_EMPTY(&object->attributes)) {
        struct attribute *newest = SLIST_FIRST(&object->attributes);

        if (newest->leaving)
            return fail(object->class->error,
                        "the %s is still running the delete callback of keyval %d",
                        object->class->noun, newest->keyval->key);
        code = delete_one(object, newest);
    }
    return code;
}

/* An empty attribute for each of the object's, oldest first. */
static int list_candidates(const struct object *object, struct attributes *candidates)
{
    const struct attribute *attribute;

    SLIST_FOREACH (attribute, &object->attributes, link) {
        struct attribute *candidate = new_attribute(attribute->keyval, NULL);

        if (!candidate)
            return fail_no_memory();
        SLIST_INSERT_HEAD(candidates, candidate, link);
    }
    return MPI_SUCCESS;
}

/* A value that the callback hands back unchanged stays what it was, in whatever language. */
static int copy_value(struct object *from, struct attribute *original, struct attribute *copy,
                      int *wanted)
{
    struct attribute before = *original;
    void *given = value_for_callbacks(original);
    int code = keyval_call_copy(copy->keyval, from, given, &copy->value, wanted);
    bool is_same = copy->value == given;

    if (is_same)
        copy->value = before.value;
    set_width(copy, is_same ? before.width : copy->keyval->adapters->attribute_width);
    return code;
}

static int copy_one(struct object *from, struct object *to, struct attribute *candidate)
{
    struct attribute *original = find(from, candidate->keyval);
    int wanted = false;
    int code = original ? copy_value(from, original, candidate, &wanted) : MPI_SUCCESS;

    if (!code && wanted)
        SLIST_INSERT_HEAD(&to->attributes, candidate, link);
    else
        discard(candidate);
    return code;
}

/* The user has not seen the object, but the delete callbacks need a handle for it. */
static void undo_copies(struct object *object)
{
    if (object_publish(object_retain(object)) == MPI_SUCCESS) {
        while (attributes_delete_all(object))
            discard(take_first(&object->attributes));
        object_withdraw(object);
    }
    discard_all(&object->attributes);
}

int attributes_copy(void *from, void *to)
{
    /* A callback may change the list that is being copied. */
    struct attributes candidates = SLIST_HEAD_INITIALIZER(candidates);
    int code = list_candidates(from, &candidates);

    while (!code && !SLIST_EMPTY(&candidates))
        code = copy_one(from, to, take_first(&candidates));

    discard_all(&candidates);
    if (code)
        undo_copies(to);
    return code;
}
