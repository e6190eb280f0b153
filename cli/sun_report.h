/* Prints what a sun job found to standard output. Points are listed unless a file was written. */
#ifndef CLI_SUN_REPORT_H
#define CLI_SUN_REPORT_H

#include "cli.h"

void print_sun_report(const gn_sun_report *results, const gn_sun_options *options);
void print_sun_json(const gn_sun_report *results, const gn_sun_options *options);

#endif
