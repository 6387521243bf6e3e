"""The word count's mapper, as a Hadoop Streaming user would write it."""
import sys

write = sys.stdout.write
for line in sys.stdin:
    for word in line.split():
        write(word + "\t1\n")
