/* Common mistakes on a command line, and what to type instead. */
#ifndef CLI_MISTAKES_H
#define CLI_MISTAKES_H

#include "cli.h"

/* Fails for a word that has a hint, and for a flag whose hyphens a word processor made a dash. */
gn_status check_word(const command *chosen, const char *word);

/* Fails if `name` is no flag of this subcommand, but a key of a spec or a flag of another. */
gn_status check_flag_is_here(const command *chosen, const char *name);

/* Call it after a failure. Says so if the last scene looks like an output without its -o. */
void note_missing_output_flag(const command *chosen, const arguments *given);

#endif
