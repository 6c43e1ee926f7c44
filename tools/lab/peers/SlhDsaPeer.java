// SPDX-License-Identifier: Apache-2.0

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.bouncycastle.crypto.generators.SLHDSAKeyPairGenerator;
import org.bouncycastle.crypto.params.*;
import org.bouncycastle.crypto.signers.SLHDSASigner;
import org.bouncycastle.crypto.util.PublicKeyFactory;
import org.bouncycastle.crypto.util.SubjectPublicKeyInfoFactory;

/**
 * Bouncy Castle's SLH-DSA, for the tests and the benchmark. A request is a line:
 *
 * <pre>
 * verify DER MESSAGE SIGNATURE  answers true or false
 * sign TYPE SECRET MESSAGE      the deterministic signature, and its nanoseconds of CPU time
 * fresh TYPE MESSAGE            a new key's DER, and a hedged signature
 * </pre>
 */
public class SlhDsaPeer {
    static final HexFormat HEX = HexFormat.of();

    static SLHDSAParameters parameters(String type) {
        return type.endsWith("128s") ? SLHDSAParameters.sha2_128s : SLHDSAParameters.sha2_128f;
    }

    static String answer(String[] words) throws Exception {
        var signer = new SLHDSASigner();
        switch (words[0]) {
            case "verify" -> {
                signer.init(false, PublicKeyFactory.createKey(HEX.parseHex(words[1])));
                return "" + signer.verifySignature(HEX.parseHex(words[2]), HEX.parseHex(words[3]));
            }
            case "sign" -> {
                signer.init(true,
                        new SLHDSAPrivateKeyParameters(parameters(words[1]), HEX.parseHex(words[2])));
                byte[] message = HEX.parseHex(words[3]);
                var clock = ManagementFactory.getThreadMXBean();
                long start = clock.getCurrentThreadCpuTime();
                byte[] signature = signer.generateSignature(message);
                long time = clock.getCurrentThreadCpuTime() - start;
                return HEX.formatHex(signature) + " " + time;
            }
            case "fresh" -> {
                var random = SecureRandom.getInstance("SHA1PRNG");
                random.setSeed(1);
                var generator = new SLHDSAKeyPairGenerator();
                generator.init(new SLHDSAKeyGenerationParameters(random, parameters(words[1])));
                var pair = generator.generateKeyPair();
                var info = SubjectPublicKeyInfoFactory.createSubjectPublicKeyInfo(pair.getPublic());
                signer.init(true, new ParametersWithRandom(pair.getPrivate(), random));
                return HEX.formatHex(info.getEncoded()) + " "
                        + HEX.formatHex(signer.generateSignature(HEX.parseHex(words[2])));
            }
            default -> throw new IOException("unknown request: " + words[0]);
        }
    }

    public static void main(String[] arguments) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null;) {
            System.out.println(answer(line.split(" ", -1)));
        }
    }
}
