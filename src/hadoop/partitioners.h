/* Hadoop's partitioners, bit for bit. Which part a key goes to is a stored format. */
#ifndef MR_HADOOP_PARTITIONERS_H
#define MR_HADOOP_PARTITIONERS_H

#include "field/keydef.h"
#include "hadoop/wire.h"
#include "partition/partitioner.h"

/*
 * HashPartitioner over the first `key_fields` fields or, if there are `keys`, which see only those
 * fields, KeyFieldBasedPartitioner. With --hadoop, it hashes the unpacked keys of pairs.
 */
Partitioner *hash_partitioner(size_t part_count, KeyDefs keys, size_t key_fields,
                              const HadoopOptions *hadoop);

#endif
