//! CKKS in a residue number system, with hybrid key switching.
//!
//! Every tensor is a spectrum of shape `[part, digit, limb, coefficient]`. The two parts (c₀, c₁) of a
//! ciphertext decrypt to c₀ + c₁·s. Only a key, and what meets one, has several digits.

use burn::tensor::{DType, Device, Int, Tensor, TensorData, s};
use burn_butterfly::ntt::Domain::Spectrum;
use burn_butterfly::ntt::{Kind, NttConfig, Order, Rns, find_primes};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::Outcome;
use crate::encoding::{ROTATION, decode, encode};

const N: usize = 8192;
/// One prime holds the result, each product takes another, and the last two are special.
const BITS: [u32; 5] = [60, 40, 40, 60, 60];
const LIMBS: usize = 3;
/// A digit has as many limbs, so that the special primes outweigh it.
const SPECIAL_LIMBS: usize = BITS.len() - LIMBS;
const SCALE: f64 = (1u64 << 40) as f64;

const PART: usize = 0;
const DIGIT: usize = 1;
const LIMB: usize = 2;
const COEFFICIENT: usize = 3;

type Residues = Tensor<4, Int>;

pub struct Ciphertext {
    parts: Residues,
    /// The factor on its slots.
    scale: f64,
}

/// For each digit, an encryption of another secret times the special primes, in that digit's limbs.
pub struct SwitchingKey(Residues);

/// What needs no secret.
pub struct Scheme {
    all: Rns,
    device: Device,
}

impl Scheme {
    pub fn new(device: Device) -> Outcome<Self> {
        let limb = |prime| {
            let config = NttConfig::new(N, prime).with_kind(Kind::Negacyclic);
            config.with_order(Order::BitReversed).init()
        };
        let limbs = find_primes(N, &BITS)?.into_iter().map(limb);
        let all = Rns::new(&limbs.collect::<Result<Vec<_>, _>>()?)?;
        Ok(Self { all, device })
    }

    /// Moves each slot down by one.
    pub fn rotate(&self, x: &Ciphertext, key: &SwitchingKey) -> Outcome<Ciphertext> {
        let level = self.level(&x.parts)?;
        let turned = level.automorphism(
            x.parts.clone(),
            ROTATION as i64,
            Spectrum,
            COEFFICIENT,
            LIMB,
        )?;
        let switched = self.switch(part(&turned, 1), key)?;
        let parts = add_to_first(&level, switched, part(&turned, 0));
        Ok(Ciphertext { parts, ..*x })
    }

    /// The sum of `terms`, each times its plain vector.
    pub fn weighted_sum(&self, terms: &[Ciphertext], weights: &[Vec<f64>]) -> Outcome<Ciphertext> {
        let level = self.level(&terms[0].parts)?;
        let plain = |values: &Vec<f64>| self.spectrum(&level, encode(values, SCALE, N));
        let weights = Tensor::cat(weights.iter().map(plain).collect(), DIGIT);
        let stacked = Tensor::cat(terms.iter().map(|x| x.parts.clone()).collect(), DIGIT);
        rescaled(
            &level,
            level.dot_mod(stacked, weights, DIGIT, LIMB),
            terms[0].scale * SCALE,
        )
    }

    pub fn add_plain(&self, x: &Ciphertext, values: &[f64]) -> Outcome<Ciphertext> {
        let level = self.level(&x.parts)?;
        let plain = self.spectrum(&level, encode(values, x.scale, N));
        let parts = add_to_first(&level, x.parts.clone(), plain);
        Ok(Ciphertext { parts, ..*x })
    }

    /// (c₀ + c₁·s)² is c₀·(c₀ + 2c₁·s) + c₁²·s², and the key turns the last term into two parts.
    pub fn square(&self, x: &Ciphertext, key: &SwitchingKey) -> Outcome<Ciphertext> {
        let (level, [first, second]) = (
            self.level(&x.parts)?,
            [0, 1].map(|index| part(&x.parts, index)),
        );
        let doubled = level.add_mod(second.clone(), second.clone(), LIMB);
        let lower_terms =
            level.mul_mod(first.clone(), Tensor::cat(vec![first, doubled], PART), LIMB);
        let switched = self.switch(level.pow_mod(second, 2, LIMB), key)?;
        rescaled(
            &level,
            level.add_mod(lower_terms, switched, LIMB),
            x.scale * x.scale,
        )
    }

    /// Two parts that decrypt to `x` times the key's other secret.
    fn switch(&self, x: Residues, SwitchingKey(key): &SwitchingKey) -> Outcome<Residues> {
        let (level, limbs) = (self.level(&x)?, x.dims()[LIMB]);
        let extended = self.all.subset((0..limbs).chain(LIMBS..BITS.len()))?;
        let coefficients = level.inverse(x, COEFFICIENT, LIMB);
        let digits = level.convert_digits(coefficients, SPECIAL_LIMBS, DIGIT, LIMB, &extended)?;
        let key = key.clone().narrow(DIGIT, 0, digits.dims()[DIGIT]);
        let key = [
            key.clone().slice(s![.., .., ..limbs]),
            key.slice(s![.., .., LIMBS..]),
        ];
        let digits = extended.forward(digits, COEFFICIENT, LIMB);
        let sums = extended.dot_mod(digits, Tensor::cat(key.into(), LIMB), DIGIT, LIMB);
        Ok(extended.mod_down(sums, SPECIAL_LIMBS, Spectrum, COEFFICIENT, LIMB)?)
    }

    fn level(&self, x: &Residues) -> Outcome<Rns> {
        Ok(self.all.subset(0..x.dims()[LIMB])?)
    }

    /// One polynomial in every limb. The transform takes integers of any sign.
    fn spectrum(&self, rns: &Rns, coefficients: Vec<i64>) -> Residues {
        let row = self.upload(coefficients, 1);
        rns.forward(row.expand([1, 1, rns.moduli().len(), N]), COEFFICIENT, LIMB)
    }

    /// Without the dtype, Burn would convert the values to the device's I32.
    fn upload(&self, values: Vec<i64>, limbs: usize) -> Residues {
        Tensor::from_data(
            TensorData::new(values, [1, 1, limbs, N]),
            (&self.device, DType::I64),
        )
    }
}

fn part(x: &Residues, index: usize) -> Residues {
    x.clone().narrow(PART, index, 1)
}

fn add_to_first(level: &Rns, x: Residues, term: Residues) -> Residues {
    Tensor::cat(
        vec![level.add_mod(part(&x, 0), term, LIMB), part(&x, 1)],
        PART,
    )
}

fn rescaled(level: &Rns, parts: Residues, scale: f64) -> Outcome<Ciphertext> {
    let last_prime = level.moduli()[parts.dims()[LIMB] - 1];
    Ok(Ciphertext {
        parts: level.rescale(parts, Spectrum, COEFFICIENT, LIMB)?,
        scale: scale / last_prime as f64,
    })
}

/// The secret s, and the random numbers that hide what it encrypts.
pub struct SecretKey<'a> {
    scheme: &'a Scheme,
    secret: Residues,
    generator: Xoshiro256PlusPlus,
}

impl<'a> SecretKey<'a> {
    pub fn new(scheme: &'a Scheme) -> Self {
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(0);
        let ternary = (0..N).map(|_| generator.random_range(-1..=1)).collect();
        let secret = scheme.spectrum(&scheme.all, ternary);
        Self {
            scheme,
            secret,
            generator,
        }
    }

    pub fn encrypt(&mut self, values: &[f64]) -> Ciphertext {
        let message = self
            .scheme
            .spectrum(&self.scheme.all, encode(values, SCALE, N));
        Ciphertext {
            parts: self.hide(message).narrow(LIMB, 0, LIMBS),
            scale: SCALE,
        }
    }

    /// The first `count` slots. Their polynomial is small, so its first limb holds all of it.
    pub fn decrypt(&self, x: &Ciphertext, count: usize) -> Outcome<Vec<f64>> {
        let (rns, first_limb) = (self.scheme.all.subset([0])?, |x: Residues| {
            x.narrow(LIMB, 0, 1)
        });
        let (parts, secret) = (first_limb(x.parts.clone()), first_limb(self.secret.clone()));
        let message = rns.add_mod(
            part(&parts, 0),
            rns.mul_mod(part(&parts, 1), secret, LIMB),
            LIMB,
        );
        let residues: Vec<i64> = rns.inverse(message, COEFFICIENT, LIMB).try_into_vec_as()?;
        let prime = rns.moduli()[0] as i64;
        let centred = residues
            .into_iter()
            .map(|x| if x > prime / 2 { x - prime } else { x });
        Ok(decode(&Vec::from_iter(centred), x.scale, count))
    }

    pub fn rotation_key(&mut self) -> Outcome<SwitchingKey> {
        let (all, secret) = (&self.scheme.all, self.secret.clone());
        Ok(self.switching_key(all.automorphism(
            secret,
            ROTATION as i64,
            Spectrum,
            COEFFICIENT,
            LIMB,
        )?))
    }

    pub fn square_key(&mut self) -> SwitchingKey {
        self.switching_key(self.scheme.all.pow_mod(self.secret.clone(), 2, LIMB))
    }

    fn switching_key(&mut self, other: Residues) -> SwitchingKey {
        let all = &self.scheme.all;
        let special: i128 = all.moduli()[LIMBS..]
            .iter()
            .map(|&prime| i128::from(prime))
            .product();
        let of_digit = |digit| {
            let is_own = |limb| limb < LIMBS && limb / SPECIAL_LIMBS == digit;
            let scalars =
                Vec::from_iter((0..BITS.len()).map(|limb| special * i128::from(is_own(limb))));
            self.hide(all.scale_mod(other.clone(), &scalars, LIMB))
        };
        SwitchingKey(Tensor::cat(
            (0..LIMBS.div_ceil(SPECIAL_LIMBS)).map(of_digit).collect(),
            DIGIT,
        ))
    }

    /// (`message` + e - a·s, a) in every limb, for a uniform a and a small e.
    fn hide(&mut self, message: Residues) -> Residues {
        let (scheme, all, generator) = (self.scheme, &self.scheme.all, &mut self.generator);
        let primes = all.moduli().into_iter().flat_map(|prime| [prime as i64; N]);
        let mask = scheme.upload(
            primes
                .map(|prime| generator.random_range(0..prime))
                .collect(),
            BITS.len(),
        );
        // A centred binomial, with a standard deviation of 3.2.
        let noise = (0..N).map(|_| i64::from((generator.random::<u64>() >> 24).count_ones()) - 20);
        let noisy = all.add_mod(message, scheme.spectrum(all, noise.collect()), LIMB);
        let hidden = all.sub_mod(
            noisy,
            all.mul_mod(mask.clone(), self.secret.clone(), LIMB),
            LIMB,
        );
        Tensor::cat(vec![hidden, mask], PART)
    }
}
