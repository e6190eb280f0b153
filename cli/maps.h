/* gnomon render --dump-maps: each light's shadow maps, as pictures. */
#ifndef CLI_MAPS_H
#define CLI_MAPS_H

#include "cli.h"

/* Fails unless the command line makes maps, and their folder can be written or made. */
gn_status check_map_folder(gn_context *context, const arguments *given);

gn_status dump_maps(gn_context *context, const gn_lighting *lighting, const char *folder);

#endif
