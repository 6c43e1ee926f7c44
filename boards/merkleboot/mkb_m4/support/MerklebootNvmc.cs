// SPDX-License-Identifier: Apache-2.0
//
// The nRF52840's flash controller, with the rules of NOR flash: erasing sets a page to ones,
// programming can only clear bits, and each needs its mode in CONFIG. Both finish at once.
// Files that the monitor loads bypass the rules, like a debug probe's.
//
// The ACL's registers can be written once after a reset. A write or an erase that they forbid does
// nothing but raise a bus fault. Their protection against reads is left out.
//
// Tests can cut the power in the middle of any erase or word program, which then changes an
// arbitrary part of the bits that it should.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Antmicro.Renode.Core;
using Antmicro.Renode.Logging;
using Antmicro.Renode.Peripherals.Bus;
using Antmicro.Renode.Peripherals.CPU;
using Antmicro.Renode.Peripherals.IRQControllers;
using Antmicro.Renode.Peripherals.Memory;

namespace Antmicro.Renode.Peripherals.MTD
{
    public class MerklebootNvmc : IDoubleWordPeripheral, IKnownSize
    {
        public MerklebootNvmc(IMachine machine, MappedMemory flash, TranslationCPU cpu, NVIC nvic = null)
        {
            this.machine = machine;
            this.flash = flash;
            this.cpu = cpu;
            this.nvic = nvic;
            Fill(0, flash.Size);
        }

        // Routes the CPU's loads and stores in flash through the bus, where they can be policed.
        // That slows them, so code and constants below `start` can be left out.
        public void Attach(ulong start = 0)
        {
            RouteThroughBus(start);
            // A reset makes the CPU forget that.
            machine.MachineReset += _ => RouteThroughBus(start);
            var bus = machine.SystemBus;
            bus.SetHookBeforePeripheralWrite<uint>(flash, Program);
            bus.SetHookBeforePeripheralWrite<ushort>(flash, (_, at) => Refuse(at, flash.ReadWord(at)));
            bus.SetHookBeforePeripheralWrite<byte>(flash, (_, at) => Refuse(at, flash.ReadByte(at)));
        }

        public uint ReadDoubleWord(long offset)
        {
            switch(offset)
            {
            case Ready:
            case ReadyNext:
                return 1;
            case Config:
                return mode;
            default:
                return IsAcl(offset) ? acl[(offset - Acl) / 4] : 0;
            }
        }

        public void WriteDoubleWord(long offset, uint value)
        {
            switch(offset)
            {
            case Config:
                mode = value & 3;
                break;
            case ErasePage:
                Erase(value - value % PageSize, PageSize);
                break;
            case EraseAll when (value & 1) != 0:
                Erase(0, flash.Size);
                break;
            case CacheConfig:
                break;
            case long _ when IsAcl(offset):
                if(acl[(offset - Acl) / 4] == 0)
                {
                    acl[(offset - Acl) / 4] = value;
                }
                break;
            default:
                this.LogUnhandledWrite(offset, value);
                break;
            }
        }

        public void Reset()
        {
            mode = 0;
            powered = true;
            Array.Clear(acl, 0, acl.Length);
        }

        // Writes "erase ADDRESS" or "program ADDRESS" for each operation so far.
        public void SaveOperations(string path)
        {
            File.WriteAllLines(path, operations);
        }

        public void SaveFlash(string path)
        {
            File.WriteAllBytes(path, flash.ReadBytes(0, (int)flash.Size));
        }

        // The operation, counted from 0 and across resets, during which the power fails once.
        public int CutAt { get; set; } = -1;

        public long Size => 0x1000;

        private bool IsAcl(long offset) => offset >= Acl && offset < Acl + 4 * acl.Length;

        // Each region has four words: its address, its size, its permissions, and one unused.
        private bool IsLocked(long offset, long size)
        {
            for(var region = 0; region < acl.Length; region += 4)
            {
                long start = acl[region], end = start + acl[region + 1];
                var overlaps = Math.Max(offset, start) < Math.Min(offset + size, end);
                if(overlaps && (acl[region + 2] & AclNoWrite) != 0 && start % PageSize == 0)
                {
                    this.Log(LogLevel.Error, "The ACL forbids changing the flash at 0x{0:X}", offset);
                    nvic?.SetPendingIRQ(BusFault);
                    return true;
                }
            }
            return false;
        }

        private void RouteThroughBus(ulong start)
        {
            for(ulong address = start; address < (ulong)flash.Size; address += CpuPageSize)
            {
                cpu.SetPageAccessViaIo(address);
            }
        }

        private uint Program(uint value, long offset)
        {
            var old = flash.ReadDoubleWord(offset);
            if(!powered || IsLocked(offset, 4))
            {
                return old;
            }
            if(mode != WriteMode || offset % 4 != 0)
            {
                return Refuse(offset, old);
            }
            return old & (Survives("program", offset) ? value : value | BitConverter.ToUInt32(Noise(4), 0));
        }

        // The CPU runs on a little before the reset, but no longer reaches the flash.
        private bool Survives(string operation, long offset)
        {
            if(operations.Count == CutAt)
            {
                powered = false;
                machine.RequestReset();
            }
            operations.Add($"{operation} {offset}");
            return powered;
        }

        private byte[] Noise(long size)
        {
            var bytes = new byte[size];
            new Random(CutAt).NextBytes(bytes);
            return bytes;
        }

        private T Refuse<T>(long offset, T old)
        {
            this.Log(LogLevel.Error, "Ignored a write at 0x{0:X}: it takes write mode and an aligned word", offset);
            return old;
        }

        private void Erase(long offset, long size)
        {
            if(!powered || IsLocked(offset, size))
            {
                return;
            }
            if(mode != EraseMode || offset >= flash.Size)
            {
                this.Log(LogLevel.Error, "Ignored an erase at 0x{0:X}: it takes erase mode and a page of flash", offset);
                return;
            }
            if(Survives("erase", offset))
            {
                Fill(offset, size);
                return;
            }
            var torn = flash.ReadBytes(offset, (int)size).Zip(Noise(size), (old, set) => (byte)(old | set));
            flash.WriteBytes(offset, torn.ToArray());
        }

        private void Fill(long offset, long size)
        {
            flash.WriteBytes(offset, Enumerable.Repeat((byte)0xFF, (int)size).ToArray());
        }

        private uint mode;
        private bool powered = true;

        private readonly List<string> operations = new List<string>();
        private readonly uint[] acl = new uint[32];
        private readonly IMachine machine;
        private readonly MappedMemory flash;
        private readonly TranslationCPU cpu;
        private readonly NVIC nvic;

        private const long Ready = 0x400;
        private const long ReadyNext = 0x408;
        private const long Config = 0x504;
        private const long ErasePage = 0x508;
        private const long EraseAll = 0x50C;
        private const long CacheConfig = 0x540;
        private const long Acl = 0x800;

        private const uint WriteMode = 1;
        private const uint EraseMode = 2;
        private const uint AclNoWrite = 2;
        private const int BusFault = 5;

        private const uint PageSize = 4096;
        private const uint CpuPageSize = 1024;
    }
}
