#pragma once

namespace settle::grpc {

class Call;

// Serves the call's message. Returns false if it must be offered again when the disk has room.
bool Dispatch(Call& call);

}  // namespace settle::grpc
