/* Hadoop's comparator and partitioners, bit for bit. A key's part is a stored format. */
#ifndef MR_HADOOP_KEYS_H
#define MR_HADOOP_KEYS_H

#include "hadoop/wire.h"
#include "partition/partitioner.h"

/* KeyFieldBasedComparator, on a pair's unpacked key; with no keys, all of that is one. */
Order order_of_pairs(KeyDefs keys, unsigned flags, char separator);

/*
 * HashPartitioner over the first `key_fields` fields or, if there are `keys`, which see only those
 * fields, KeyFieldBasedPartitioner. With --hadoop, it hashes the unpacked keys of pairs.
 */
Partitioner *hash_partitioner(size_t part_count, KeyDefs keys, size_t key_fields,
                              const HadoopOptions *hadoop);

#endif
