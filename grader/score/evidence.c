#include "grader/score/evidence.h"

#include "grader/base/fault.h"

Fact *fact_new(const char *check, const char *kind, json_t *data, const GError *fault)
{
    Fact *fact = g_rc_box_new(Fact);
    *fact = (Fact){.check = g_strdup(check),
                   .kind = g_strdup(kind),
                   .data = data,
                   .fault = data ? NULL : g_error_copy(fault),
                   .notes = json_array()};
    return fact;
}

Fact *fact_ref(Fact *fact)
{
    return g_rc_box_acquire(fact);
}

static void fact_clear(gpointer data)
{
    Fact *fact = data;
    g_free(fact->check);
    g_free(fact->kind);
    json_decref(fact->data);
    g_clear_error(&fact->fault);
    json_decref(fact->notes);
    json_decref(fact->machine);
    g_free(fact->key);
    g_free(fact->reads);
}

void fact_unref(Fact *fact)
{
    g_rc_box_release_full(fact, fact_clear);
}

gboolean fact_is_sound(const Fact *fact)
{
    return fact && (!fact->fault || fault_kind(fact->fault) == FAULT_STUDENT);
}

json_t *fact_to_json(const Fact *fact)
{
    return json_pack("{ss ss ss* ss* sO* so* sO* sO*}", "check", fact->check, "kind", fact->kind,
                     "key", fact->key, "reads", fact->reads, "data", fact->data, "failure",
                     fact->fault ? fault_to_json(fact->fault) : NULL, "notes",
                     json_array_size(fact->notes) ? fact->notes : NULL, "machine", fact->machine);
}

Fact *fact_from_json(const json_t *object)
{
    g_autoptr(GError) fault = NULL;
    json_t *data = json_object_get(object, "data");
    if (!json_is_object(data) && !fault_from_json(json_object_get(object, "failure"), &fault))
        return NULL;
    Fact *fact = fact_new(json_get_text(object, "check"), json_get_text(object, "kind"),
                          fault ? NULL : json_incref(data), fault);
    json_array_extend(fact->notes, json_object_get(object, "notes"));
    fact->machine = json_incref(json_object_get(object, "machine"));
    fact->key = g_strdup(json_string_value(json_object_get(object, "key")));
    fact->reads = g_strdup(json_string_value(json_object_get(object, "reads")));
    return fact;
}

Evidence *evidence_new(void)
{
    Evidence *evidence = g_new0(Evidence, 1);
    evidence->facts =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)fact_unref);
    evidence->outdated = g_hash_table_new_similar(evidence->facts);
    return evidence;
}

void evidence_free(Evidence *evidence)
{
    g_hash_table_unref(evidence->facts);
    g_hash_table_unref(evidence->outdated);
    g_strfreev(evidence->only);
    g_free(evidence);
}

Fact *evidence_get(const Evidence *evidence, const char *id)
{
    return g_hash_table_lookup(evidence->facts, id);
}

void evidence_set(Evidence *evidence, const char *id, Fact *fact)
{
    g_hash_table_insert(evidence->facts, g_strdup(id), fact);
}

json_t *evidence_to_json(const Evidence *evidence)
{
    json_t *object = json_object();
    GHashTableIter facts;
    g_hash_table_iter_init(&facts, evidence->facts);
    for (gpointer id, fact; g_hash_table_iter_next(&facts, &id, &fact);)
        json_object_set_new(object, id, fact_to_json(fact));
    return object;
}

void evidence_read_json(Evidence *evidence, const json_t *object)
{
    const char *id;
    json_t *stored;
    json_object_foreach ((json_t *)object, id, stored) {
        const Fact *known = evidence_get(evidence, id);
        g_autoptr(json_t) same = known ? fact_to_json(known) : NULL;
        Fact *fact = json_equal(same, stored) ? NULL : fact_from_json(stored);
        if (fact)
            evidence_set(evidence, id, fact);
    }
}
