import json
import struct

from wandb.proto.wandb_internal_pb2 import Record

BLOCK, HEADER = 32_768, 7
WHOLE, LAST = 1, 4


def read_offline_run(folder):
    """The config and the logged keys of the run under a folder. Its log is a LevelDB log of protobufs."""
    log = next(folder.glob("wandb/offline-run-*/*.wandb")).read_bytes()
    config, keys, message, at = {}, set(), b"", HEADER
    while at + HEADER <= len(log):
        _, size, part = struct.unpack_from("<IHB", log, at)
        message += log[at + HEADER : at + HEADER + size]
        at += HEADER + size
        if -at % BLOCK < HEADER:
            at += -at % BLOCK
        if part in (WHOLE, LAST):
            record, message = Record.FromString(message), b""
            for item in (*record.config.update, *record.run.config.update):
                config[item.key] = json.loads(item.value_json)
            keys |= {item.key or item.nested_key[0] for item in record.history.item}
    return config, keys
