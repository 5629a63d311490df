// Runs a fuzz target without libFuzzer: on its seeds, and on a fixed series of mutations of them.
// Usage: TARGET RUNS FOLDER

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "evenhand/base/random.hpp"
#include "evenhand/io/files.hpp"
#include "fuzz/fuzz.hpp"

namespace {

void mutate(std::string& text, const std::string& other, evenhand::Random& random) {
  constexpr std::string_view kTelling = "0123456789\",;\t \r\n.-+e%[]{}<>/:";
  const std::size_t at = random.below(text.size() + 1);
  const std::size_t length = 1 + random.below(12);
  switch (random.below(6)) {
    case 0:
      text.erase(at, length);
      break;
    case 1:
      text.insert(at, other, random.below(other.size() + 1), length);
      break;
    case 2:
      text.replace(at, 1, 1, static_cast<char>(random.below(256)));
      break;
    case 3:
      text.insert(at, 1, kTelling[random.below(kTelling.size())]);
      break;
    default:  // a digit for a digit keeps the syntax, and so reaches further
      if (const std::size_t digit = text.find_first_of("0123456789", at);
          digit != std::string::npos) {
        text[digit] = kTelling[random.below(10)];
      }
  }
}

// From a block of exactly its size, so that a sanitizer sees a read past the end.
void run_target(const std::string& text) {
  const std::vector<std::uint8_t> bytes(text.begin(), text.end());
  LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
}

}  // namespace

int main(int count, char** words) {
  evenhand::fuzz::require(count == 3, "there are two arguments");
  std::vector<std::string> seeds;
  for (const auto& entry : std::filesystem::directory_iterator(words[2])) {
    seeds.push_back(evenhand::read_file(entry.path(), "a seed"));
  }
  evenhand::fuzz::require(!seeds.empty(), "there are seeds");
  std::ranges::sort(seeds);
  std::ranges::for_each(seeds, run_target);
  evenhand::Random random(1, "fuzz");
  for (int runs = std::stoi(words[1]); runs > 0; --runs) {
    std::string text = seeds[random.below(seeds.size())];
    for (auto edits = 1 + random.below(4); edits > 0; --edits) {
      mutate(text, seeds[random.below(seeds.size())], random);
    }
    run_target(text);
  }
}
