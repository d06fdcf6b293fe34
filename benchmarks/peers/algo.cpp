// Times the sum, scan and sort of Boost.Compute as the benchmarks of clx/algo time theirs.
//
// usage: algo ELEMENTS
//
// Each line is a name, a number of calls and their least time, in the form of Go's benchmarks.

#define CL_TARGET_OPENCL_VERSION 120

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/container/vector.hpp>

namespace compute = boost::compute;

template <class T, class Distribution> void run(const char *type, size_t n, Distribution distribution) {
	compute::command_queue &queue = compute::system::default_queue();
	std::mt19937 random;
	std::vector<T> data(n);
	std::generate(data.begin(), data.end(), [&] { return distribution(random); });
	compute::vector<T> src(data.begin(), data.end(), queue), dst(n, queue.get_context());

	auto measure = [&](const char *name, auto call) {
		std::vector<double> times;
		double total = 0;
		for (int i = 0; i < 3 || (i < 32 && total < 1e9); i++) {
			compute::copy(src.begin(), src.end(), dst.begin(), queue);
			queue.finish();
			auto start = std::chrono::steady_clock::now();
			call();
			queue.finish();
			std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
			if (i > 0) { // the first call builds the kernels
				times.push_back(elapsed.count());
				total += elapsed.count();
			}
		}
		std::printf("Benchmark%s/%s %zu %.0f ns/op\n", name, type, times.size(), *std::min_element(times.begin(), times.end()));
	};
	T sum;
	measure("Sum", [&] { compute::reduce(src.begin(), src.end(), &sum, queue); });
	measure("Scan", [&] { compute::inclusive_scan(src.begin(), src.end(), dst.begin(), queue); });
	if (std::is_integral<T>::value) measure("Sort", [&] { compute::sort(dst.begin(), dst.end(), queue); });
}

int main(int argc, char **argv) {
	if (argc != 2) {
		std::fprintf(stderr, "usage: %s ELEMENTS\n", argv[0]);
		return 2;
	}
	size_t n = std::stoull(argv[1]);
	run<float>("float32", n, std::uniform_real_distribution<float>());
	run<cl_uint>("uint32", n, std::uniform_int_distribution<cl_uint>());
}
