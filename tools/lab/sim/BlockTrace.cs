// SPDX-License-Identifier: Apache-2.0
//
// Adds the monitor command `cpu TraceBlocks FILE`: two little-endian words, address and number of
// instructions, for each straight run of code that the CPU executes. It holds what Renode's own
// trace of every instruction does, and is much faster to write.

using System.IO;

namespace Antmicro.Renode.Peripherals.CPU
{
    public static class BlockTraceExtensions
    {
        public static void TraceBlocks(this TranslationCPU cpu, string path)
        {
            var trace = new BinaryWriter(File.Create(path));
            writer = trace;
            cpu.SetHookAtBlockEnd((address, instructions) =>
            {
                trace.Write((uint)address);
                trace.Write(instructions);
            });
        }

        public static void EndTrace(this TranslationCPU cpu)
        {
            writer.Dispose();
        }

        // To a file, since a log message may land in the middle of what the monitor prints.
        public static void SaveExecuted(this TranslationCPU cpu, string path)
        {
            File.WriteAllText(path, cpu.ExecutedInstructions.ToString());
        }

        private static BinaryWriter writer;
    }
}
