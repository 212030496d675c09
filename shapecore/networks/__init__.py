"""The networks. Each maps a batch of images to class scores, and names its last layer `head`."""

import os

# A CNN-SVM step allocates half a gigabyte afresh, and on Linux huge pages spare it most of its page
# faults. torch reads this at its first allocation.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
