// SPDX-License-Identifier: Apache-2.0
//
// Renode's UARTE, brought closer to the part's in two ways.
//
// Bytes arrive one at a time, at 115,200 baud. Renode's own can deliver a whole line between two
// instructions. If those are MCUboot's last look for a line and its sleep, nothing wakes it.
//
// Its DMA stops when the buffer is full. Renode's own goes on once the driver has cleared ENDRX, so
// a byte that comes before STARTRX lands behind the buffer.

using System.Collections.Concurrent;
using Antmicro.Renode.Core;
using Antmicro.Renode.Peripherals.Timers;

namespace Antmicro.Renode.Peripherals.UART
{
    public class MerklebootUarte : NRF52840_UART
    {
        public MerklebootUarte(IMachine machine) : base(machine, easyDMA: true)
        {
            byteTime = new LimitTimer(machine.ClockSource, 115200, this, "wire", limit: 10, eventEnabled: true);
            byteTime.LimitReached += Arrive;
        }

        public override void WriteChar(byte value)
        {
            wire.Enqueue(value);
            byteTime.Enabled = true;
        }

        // A byte that is left in the queue is offered again at the next STARTRX.
        protected override void CharWritten()
        {
            var amount = ReadDoubleWord(RxAmount);
            if(amount == 0 || amount < ReadDoubleWord(RxMaxCount))
            {
                base.CharWritten();
            }
        }

        private void Arrive()
        {
            byte value;
            if(wire.TryDequeue(out value))
            {
                base.WriteChar(value);
            }
            else
            {
                byteTime.Enabled = false;
                // In case a byte has come meanwhile, from another thread.
                if(!wire.IsEmpty)
                {
                    byteTime.Enabled = true;
                }
            }
        }

        private readonly ConcurrentQueue<byte> wire = new ConcurrentQueue<byte>();
        private readonly LimitTimer byteTime;

        private const long RxMaxCount = 0x538;
        private const long RxAmount = 0x53C;
    }
}
