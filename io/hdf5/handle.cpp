#include "io/hdf5/handle.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "solvers/errors.hpp"

namespace gridsolve {

std::unique_lock<std::recursive_mutex> lock_hdf5() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  // HDF5's exit handler crashes on a file that failed to close, and everything else is closed by then.
  [[maybe_unused]] static const herr_t no_exit_handler = H5dont_atexit();
  // A thread-safe HDF5 keeps this setting for each thread.
  [[maybe_unused]] thread_local const herr_t silenced = H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

std::string hdf5_failure() {
  const auto lock = lock_hdf5();
  std::string reason = "unknown HDF5 failure";
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &reason);
  constexpr std::string_view kSystemReason = "error message = '";
  if (const auto at = reason.find(kSystemReason); at != std::string::npos) {
    reason.erase(0, at + kSystemReason.size());
    return reason.substr(0, reason.find('\''));
  }
  return reason.substr(0, reason.find('\n'));
}

Handle::~Handle() {
  if (!valid()) return;
  const auto lock = lock_hdf5();
  H5Idec_ref(id_);
}

Handle open_hdf5(const std::filesystem::path& path) {
  const auto refuse = [&](const std::string& why) { return InputError(path.string() + ": " + why); };
  if (access(path.c_str(), R_OK) != 0) throw refuse(std::strerror(errno));
  if (!is_regular_file(path)) throw refuse("not a file");
  const auto lock = lock_hdf5();
  if (H5Fis_hdf5(path.c_str()) <= 0) throw refuse("not an HDF5 file");
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, false, true);
  Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
  if (!file.valid()) throw refuse("a truncated or damaged HDF5 file (" + hdf5_failure() + ")");
  return file;
}

}  // namespace gridsolve
