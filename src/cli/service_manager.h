#pragma once

namespace settle::cli {

// Tells systemd that the server is serving, if it was started as a unit of Type=notify.
void TellServiceManagerReady();

}  // namespace settle::cli
