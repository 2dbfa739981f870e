/* catalog/partitions/folder_scan.h: reads the files of a table's PartitionFolders as one stream, in order.
 *
 * Workers open the next few files and read their first rows meanwhile. The reader shares out a big file by itself. */
#pragma once

#include "source/driver.h"

MUST_CHECK SourceStream *folder_scan_open(SourceConnection *connection, const Plan *scan, struct EvalContext *context,
                                          Error *error);
MUST_CHECK bool folder_scan_fetch(SourceStream *stream, RowSink *sink, Error *error);
void folder_scan_close(SourceStream *stream);
