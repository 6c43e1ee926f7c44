// SPDX-License-Identifier: Apache-2.0

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.StringJoiner;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.AsymmetricCipherKeyPairGenerator;
import org.bouncycastle.crypto.CipherParameters;
import org.bouncycastle.crypto.params.AsymmetricKeyParameter;
import org.bouncycastle.pqc.crypto.MessageSigner;
import org.bouncycastle.pqc.crypto.lms.*;
import org.bouncycastle.pqc.crypto.util.SubjectPublicKeyInfoFactory;
import org.bouncycastle.pqc.crypto.xmss.*;
import org.bouncycastle.util.Encodable;

/** Answers each line from bouncy_castle.py with a line. */
public class Peer {
    static final HexFormat HEX = HexFormat.of();

    static MessageSigner signer(String scheme) {
        return switch (scheme) {
            case "lms" -> new LMSSigner();
            case "hss" -> new HSSSigner();
            case "xmss" -> new XMSSSigner();
            case "xmssmt" -> new XMSSMTSigner();
            default -> throw new IllegalArgumentException(scheme);
        };
    }

    static AsymmetricKeyParameter publicKey(String scheme, byte[] raw) throws IOException {
        int type = ByteBuffer.wrap(raw).getInt();
        return switch (scheme) {
            case "lms" -> LMSPublicKeyParameters.getInstance(raw);
            case "hss" -> HSSPublicKeyParameters.getInstance(raw);
            case "xmss" -> new XMSSPublicKeyParameters.Builder(XMSSParameters.lookupByOID(type))
                    .withPublicKey(raw).build();
            default -> new XMSSMTPublicKeyParameters.Builder(XMSSMTParameters.lookupByOID(type))
                    .withPublicKey(raw).build();
        };
    }

    static LMSParameters[] levels(IntBuffer types) {
        var levels = new LMSParameters[types.remaining() / 2];
        for (int i = 0; i < levels.length; i++) {
            levels[i] = new LMSParameters(LMSigParameters.getParametersForType(types.get()),
                    LMOtsParameters.getParametersForType(types.get()));
        }
        return levels;
    }

    static AsymmetricCipherKeyPair generate(String scheme, IntBuffer types) throws Exception {
        SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
        random.setSeed(1);
        AsymmetricCipherKeyPairGenerator generator;
        switch (scheme) {
            case "lms" -> (generator = new LMSKeyPairGenerator())
                    .init(new LMSKeyGenerationParameters(levels(types)[0], random));
            case "hss" -> (generator = new HSSKeyPairGenerator())
                    .init(new HSSKeyGenerationParameters(levels(types), random));
            case "xmss" -> (generator = new XMSSKeyPairGenerator())
                    .init(new XMSSKeyGenerationParameters(
                            XMSSParameters.lookupByOID(types.get()), random));
            default -> (generator = new XMSSMTKeyPairGenerator())
                    .init(new XMSSMTKeyGenerationParameters(
                            XMSSMTParameters.lookupByOID(types.get()), random));
        }
        return generator.generateKeyPair();
    }

    static void skip(CipherParameters key, int leaves) {
        if (key instanceof LMSPrivateKeyParameters lms) {
            lms.extractKeyShard(leaves);
        } else if (key instanceof HSSPrivateKeyParameters hss) {
            hss.extractKeyShard(leaves);
        } else if (key instanceof XMSSPrivateKeyParameters xmss) {
            xmss.extractKeyShard(leaves);
        } else {
            ((XMSSMTPrivateKeyParameters) key).extractKeyShard(leaves);
        }
    }

    /** Words: "sign", scheme, types, message, indices. */
    static String sign(String[] words) throws Exception {
        var pair = generate(words[1], ByteBuffer.wrap(HEX.parseHex(words[2])).asIntBuffer());
        var answer = new StringJoiner(" ");
        answer.add(HEX.formatHex(((Encodable) pair.getPublic()).getEncoded()));
        for (int i = 4, next = 0; i < words.length; i++) {
            int index = Integer.parseInt(words[i]);
            if (index != next) {
                skip(pair.getPrivate(), index - next);
            }
            MessageSigner signer = signer(words[1]);
            signer.init(true, pair.getPrivate());
            answer.add(HEX.formatHex(signer.generateSignature(HEX.parseHex(words[3]))));
            next = index + 1;
        }
        return answer.toString();
    }

    /** Words: "verify", scheme, key, message, signature. */
    static boolean verify(String[] words) throws IOException {
        MessageSigner signer = signer(words[1]);
        signer.init(false, publicKey(words[1], HEX.parseHex(words[2])));
        return signer.verifySignature(HEX.parseHex(words[3]), HEX.parseHex(words[4]));
    }

    /** Words: "encode", scheme, key. */
    static String encode(String[] words) throws IOException {
        var key = publicKey(words[1], HEX.parseHex(words[2]));
        return HEX.formatHex(
                SubjectPublicKeyInfoFactory.createSubjectPublicKeyInfo(key).getEncoded());
    }

    public static void main(String[] arguments) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null;) {
            String[] words = line.split(" ", -1);
            System.out.println(switch (words[0]) {
                case "sign" -> sign(words);
                case "encode" -> encode(words);
                default -> String.valueOf(verify(words));
            });
        }
    }
}
