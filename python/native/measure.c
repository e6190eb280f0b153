/* The jobs that measure techniques on a view: comparing and advising. */
#include "call.h"
#include "handle.h"
#include "record.h"

static const field subject_fields[] = {FIELD(gn_subject, camera, CAMERA),
                                       FIELD(gn_subject, width, SIZES),
                                       FIELD(gn_subject, height, SIZES),
                                       FIELD(gn_subject, name, TEXT),
                                       {0}};

static bool read_subject(const handle *world, PyObject *given, gn_subject *subject, PyObject *kept)
{
    *subject = (gn_subject){.scene = world->scene,
                            .lights = world->model->lights,
                            .light_count = world->model->light_count,
                            .metres_per_unit = world->model->metres_per_unit};
    return record_read(given, subject_fields, subject, kept);
}

static const field comparing_fields[] = {
    FIELD(gn_compare_options, runs, WORDS), FIELD(gn_compare_options, truth_samples, WORDS), {0}};

static const field comparison_fields[] = {FIELD(gn_comparison, device, LETTERS),
                                          FIELD(gn_comparison, truth_spec, LETTERS),
                                          FIELD(gn_comparison, truth_ms, DOUBLES),
                                          {0}};

#define MEASURED(member, kind) FIELD(gn_measurement, member, kind)
static const field measurement_fields[] = {MEASURED(spec, LETTERS),
                                           MEASURED(refusal, LETTERS),
                                           MEASURED(runs, WORDS),
                                           MEASURED(prepare_ms, DOUBLES),
                                           MEASURED(query_ms, DOUBLES),
                                           MEASURED(memory_bytes, SIZES),
                                           MEASURED(errors.mean, DOUBLES),
                                           MEASURED(errors.false_lit, DOUBLES),
                                           MEASURED(errors.false_dark, DOUBLES),
                                           MEASURED(errors.penumbra, DOUBLES),
                                           MEASURED(flicker, DOUBLES),
                                           MEASURED(is_on_front, SWITCH),
                                           {0}};

/* Gives a handle for writing the comparison, and its figures. */
FUNCTION(compare)
{
    handle *world;
    PyObject *given, *specs, *progress;
    if (!PyArg_ParseTuple(args, "O&OOO", handle_from, &world, &given, &specs, &progress))
        return NULL;
    gn_subject subject;
    gn_compare_options options = gn_compare_options_default();
    options.keeps_pictures = true;
    handle *made = handle_create(world->parent);
    if (!made || !read_subject(world, given, &subject, made->kept) ||
        !record_read(given, comparing_fields, &options, NULL))
        return handle_finish(made, false);
    options.techniques = records_read(specs, each_technique, sizeof(gn_technique),
                                      &options.technique_count, made->kept);
    if (!options.techniques ||
        !CALL_REPORTING(progress, gn_compare(made->context, &subject, &options, &made->comparison)))
        return handle_finish(made, false);
    const gn_comparison *result = made->comparison;
    return Py_BuildValue("NNN", made->capsule, record_write(comparison_fields, result),
                         records_write(measurement_fields, result->measurements,
                                       sizeof(gn_measurement), result->count));
}

FUNCTION(write_comparison)
{
    handle *compared;
    const char *path;
    if (!PyArg_ParseTuple(args, "O&y", handle_from, &compared, &path) ||
        !CALL(gn_comparison_write(compared->comparison, path)))
        return NULL;
    Py_RETURN_NONE;
}

#define ASKED(member, kind) FIELD(gn_advise_options, member, kind)
static const field question_fields[] = {
    ASKED(needs, WORDS),       ASKED(use, WORDS),          ASKED(platform, WORDS),
    ASKED(renderer, WORDS),    ASKED(memory_bytes, SIZES), ASKED(budget_ms, DOUBLES),
    ASKED(max_error, DOUBLES), ASKED(work, DOUBLES),       {0}};

#define CANDIDATE(member, kind) FIELD(gn_candidate, member, kind)
static const field candidate_fields[] = {CANDIDATE(spec, LETTERS),
                                         CANDIDATE(why, LETTERS),
                                         CANDIDATE(is_measured, SWITCH),
                                         CANDIDATE(time_ms, DOUBLES),
                                         CANDIDATE(mean_error, DOUBLES),
                                         CANDIDATE(memory_bytes, SIZES),
                                         {0}};

static const field patent_fields[] = {FIELD(gn_patent, number, TEXT),
                                      FIELD(gn_patent, subject, TEXT),
                                      FIELD(gn_patent, holder, TEXT),
                                      FIELD(gn_patent, status, TEXT),
                                      {0}};

static const field advice_fields[] = {FIELD(gn_advice, meets_all, SWITCH),
                                      FIELD(gn_advice, command, LETTERS),
                                      FIELD(gn_advice, basis, WORDS),
                                      FIELD(gn_advice, settled.needs, WORDS),
                                      {0}};

static PyObject *write_advice(const gn_advice *advice)
{
    static const field each_reason[] = {{"", LETTERS, 0, GN_ADVICE_TEXT_SIZE}, {0}};
    PyObject *record = record_write(advice_fields, advice);
    record = record_add(record, "choice", record_write(candidate_fields, &advice->choice));
    record = record_add(
        record, "reasons",
        records_write(each_reason, advice->reasons, sizeof *advice->reasons, advice->reason_count));
    record = record_add(record, "rejected",
                        records_write(candidate_fields, advice->rejected, sizeof(gn_candidate),
                                      advice->rejected_count));
    return record_add(
        record, "patents",
        records_write(patent_fields, advice->patents, sizeof(gn_patent), advice->patent_count));
}

/* The handle is a world; or a context, to reason from needs alone. */
FUNCTION(advise)
{
    handle *world;
    PyObject *given, *progress;
    gn_subject subject;
    gn_advise_options options = gn_advise_options_default();
    if (!PyArg_ParseTuple(args, "O&OO", handle_from, &world, &given, &progress) ||
        !record_read(given, question_fields, &options, NULL) ||
        (world->model && !read_subject(world, given, &subject, world->kept)))
        return NULL;
    PyObject *limit = PyDict_GetItemString(given, "max_error");
    if (limit && limit != Py_None && options.max_error == 0)
        options.max_error = GN_NO_ERROR;
    gn_advice advice;
    return CALL_REPORTING(progress, gn_advise(world->context, world->model ? &subject : NULL,
                                              &options, &advice))
               ? write_advice(&advice)
               : NULL;
}

PyMethodDef measure_functions[] = {ENTRY(compare), ENTRY(write_comparison), ENTRY(advise), {0}};
