"""The classes of the messages in proto/, made as the package loads.

Code that protoc generates is tied to one release of protobuf; a descriptor set is not.
scripts/python-descriptors writes it.
"""

from importlib import resources
from typing import Any

from google.protobuf import descriptor_pb2, message, message_factory  # type: ignore[import]

Message = Any
DecodeError = message.DecodeError


def _hold_numbers_as_bytes(kind: descriptor_pb2.DescriptorProto) -> None:
    """On the wire, a list of floating-point numbers is the bytes of a little-endian array. So
    numpy can read and write it whole, where protobuf would make an object of each number."""
    for field in kind.field:
        if field.label == field.LABEL_REPEATED and field.type in (
            field.TYPE_DOUBLE,
            field.TYPE_FLOAT,
        ):
            field.label = field.LABEL_OPTIONAL
            field.type = field.TYPE_BYTES
    for nested in kind.nested_type:
        _hold_numbers_as_bytes(nested)


def _load() -> dict[str, Any]:
    compiled = resources.files(__package__).joinpath("descriptors.binpb").read_bytes()
    files = list(descriptor_pb2.FileDescriptorSet.FromString(compiled).file)
    for file in files:
        for kind in file.message_type:
            _hold_numbers_as_bytes(kind)
    return dict(message_factory.GetMessages(files))


_classes = _load()
Command = _classes["seam.v1.Command"]
Reply = _classes["seam.v1.Reply"]
AnswerMessage = _classes["seam.v1.Answer"]
Description = _classes["seam.v1.Description"]
Model = _classes["seam.v1.Model"]
ModelFile = _classes["seam.v1.ModelFile"]
HealthCheckRequest = _classes["grpc.health.v1.HealthCheckRequest"]
HealthCheckResponse = _classes["grpc.health.v1.HealthCheckResponse"]

# SerializeToString would first search each reply for required fields, of which there are none.
serialize_reply = Reply.SerializePartialToString

DOF_NAMES = [dof.name.lower() for dof in _classes["seam.v1.Point"].Dof.DESCRIPTOR.values]
PROTOCOL_VERSION = 1
MOST_UNANSWERED = 4096
MOST_MESSAGE_BYTES = 256 << 20
