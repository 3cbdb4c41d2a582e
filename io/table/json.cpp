#include "io/table/json.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "solvers/errors.hpp"

namespace gridsolve {
namespace {

using Json = nlohmann::json;

Json object_of(const Facts& facts) {
  Json object = Json::object();
  for (const auto& fact : facts)
    std::visit([&](const auto& value) { object[fact.first] = value; }, fact.second);
  return object;
}

Json list_of(const std::vector<Facts>& entries) {
  Json list = Json::array();
  for (const Facts& facts : entries) list.push_back(object_of(facts));
  return list;
}

Facts facts_of(const Json& object) {
  Facts facts;
  for (const auto& item : object.items()) {
    if (item.value().is_number()) facts[item.key()] = item.value().get<double>();
    if (item.value().is_string()) facts[item.key()] = item.value().get<std::string>();
  }
  return facts;
}

// File names need not be UTF-8, but JSON must.
std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string json_of(std::span<const Record> records) {
  Json list = Json::array();
  for (const Record& record : records) list.push_back(object_of(record.row));
  return text_of(list);
}

std::string json_of(const Machine& machine) {
  Json json = object_of(machine.processor);
  json["simd_targets"] = machine.simd_targets;
  json["hardware_events"] = machine.hardware_events;
  json["ceilings"] = list_of(machine.ceilings);
  json["gpus"] = list_of(machine.gpus);
  return text_of(json);
}

Machine read_machine(const std::filesystem::path& path) {
  std::ifstream stream(path);
  if (!stream) throw InputError(path.string() + ": " + std::strerror(errno));
  if (is_directory(path)) throw InputError(path.string() + ": not a file");
  try {
    const Json json = Json::parse(stream);
    Machine machine{facts_of(json), {}, {}, {}, {}};
    for (const Json& team : json.at("ceilings")) machine.ceilings.push_back(facts_of(team));
    for (const Json& gpu : json.at("gpus")) machine.gpus.push_back(facts_of(gpu));
    return machine;
  } catch (const Json::exception& error) {
    throw InputError(path.string() + ": not what `gridsolve machine --format json` prints: " + error.what());
  }
}

}  // namespace gridsolve
