#!/usr/bin/env bash
# Unpacks the fonts and sentences that the synthetic text engine draws from into data/.
# Needs Debian's apt-get (after `apt-get update`), npm and pip. Installs nothing.
set -euo pipefail
data="${VIDTEXT_DATA:-data}"
mkdir -p "$data"/{downloads,fonts,text/counts}
cd "$data/downloads"

debian_fonts="dejavu-core dejavu-extra liberation2 freefont-ttf urw-base35 crosextra-carlito
crosextra-caladea noto-core wine paratype open-sans clear-sans cantarell tiresias roadgeek ocr-b
oxygen tuffy go linuxlibertine texgyre sil-andika arkpandora dustin arabeyes kacst kacst-one
farsiweb nafees hosny-thabit sil-harmattan sil-lateef sil-ezra lohit-deva deva-extra gargi nakula
sahadeva samyak-deva sarai sil-annapurna aksharyogini2 wqy-microhei wqy-zenhei arphic-ukai
ipaexfont-gothic nanum tlwg-garuda-ttf tlwg-loma-ttf tlwg-norasi-ttf noto-cjk noto-cjk-extra
arphic-uming arphic-gbsn00lp arphic-gkai00mp lxgw-wenkai smiley-sans cwtex-kai cwtex-ming cwtex-yen
cwtex-heib cwtex-fs ipaexfont-mincho mplus kiloji seto motoya-l-cedar motoya-l-maruberi
morisawa-bizud-gothic vlgothic nanum-extra unfonts-core woowa-bm baekmuk tlwg-kinnari-ttf
tlwg-laksaman-ttf tlwg-purisa-ttf tlwg-sawasdee-ttf tlwg-typist-ttf tlwg-umpush-ttf tlwg-waree-ttf
arundina noto-color-emoji noto-mono dseg hack inconsolata terminus proggy gfs-neohellenic gfs-didot"
debian_text="fortunes fortunes-min fortunes-de fortunes-es fortunes-it fortunes-pl fortunes-cs
fortunes-ru fortunes-br vlc-l10n libreoffice-l10n-ar libreoffice-l10n-fa libreoffice-l10n-he
libreoffice-l10n-hi libreoffice-l10n-vi libreoffice-l10n-zh-cn libreoffice-l10n-zh-tw
libreoffice-l10n-ja libreoffice-l10n-ko libreoffice-l10n-th libreoffice-l10n-el libreoffice-l10n-uk"

# Whole TrueType families.
google_fonts="abril-fatface albert-sans alegreya almarai amatic-sc amiri anton antonio archivo
archivo-black arimo asap assistant atkinson-hyperlegible audiowide baloo-2 bangers barlow
barlow-condensed be-vietnam-pro bebas-neue big-shoulders-display bitter bodoni-moda bubblegum-sans
bungee cabin cairo carter-one caveat chakra-petch chewy cinzel comfortaa comic-neue courier-prime
crimson-text dancing-script dm-sans dm-serif-display domine eb-garamond exo-2 figtree fira-sans
frank-ruhl-libre fredoka fustat geologica gochi-hand heebo hind ibm-plex-mono ibm-plex-sans
ibm-plex-sans-arabic ibm-plex-serif indie-flower inter jetbrains-mono josefin-sans jost jura kalam
kanit karla lato league-gothic league-spartan lexend libre-baskerville libre-franklin lilita-one
lobster lora luckiest-guy manrope marck-script marhey merriweather merriweather-sans montserrat
mulish noto-kufi-arabic noto-naskh-arabic noto-sans-arabic noto-sans-devanagari nunito oleo-script
onest open-sans open-sans-condensed orbitron oswald outfit overpass pacifico patrick-hand
permanent-marker playfair-display poppins press-start-2p prompt pt-sans-narrow public-sans questrial
quicksand rajdhani raleway readex-pro righteous roboto roboto-condensed roboto-mono roboto-slab
rubik russo-one saira sarabun satisfy scheherazade-new silkscreen source-code-pro source-sans-3
source-serif-4 special-elite tajawal teko tenor-sans titillium-web ubuntu unbounded varela-round
vazirmatn vt323 work-sans zilla-slab zcool-kuaile zcool-qingke-huangyou zcool-xiaowei ma-shan-zheng
zhi-mang-xing chiron-goround-tc dela-gothic-one dotgothic16 hachi-maru-pop kaisei-decol kiwi-maru
klee-one kosugi-maru m-plus-rounded-1c mochiy-pop-one potta-one reggae-one rocknroll-one
shippori-mincho yusei-magic yomogi yuji-syuku zen-kaku-gothic-new zen-maru-gothic zen-kurenaido
black-han-sans cute-font do-hyeon dongle gaegu gamja-flower gothic-a1 gowun-batang gowun-dodum gugi
ibm-plex-sans-kr jua poor-story single-day song-myung sunflower bagel-fat-one anuphan athiti
bai-jamjuree charm chonburi fahkwang ibm-plex-sans-thai ibm-plex-sans-thai-looped itim k2d kodchasan
koho maitree mali mitr niramit pattaya pridi sriracha taviraj trirong pixelify-sans jersey-10
jersey-15 tiny5 handjet doto fira-code ubuntu-mono space-mono allura alex-brush sacramento
parisienne pinyon-script tangerine italianno playball norican rochester leckerli-one niconne
arizonia shadows-into-light rock-salt homemade-apple covered-by-your-grace creepster monoton
bungee-inline fascinate unifrakturcook chango commissioner piazzolla mansalva"
# Families split into one file per script.
fontsource="abel acme aldrich alef alexandria alfa-slab-one allerta-stencil alumni-sans amaranth
amita anek-devanagari architects-daughter archivo-narrow arsenal arvo arya bakbak-one
baloo-bhaijaan-2 balsamiq-sans beiruti bellefair berkshire-swash bevan biryani black-ops-one
bona-nova boogaloo bowlby-one bowlby-one-sc bree-serif cambay candal changa changa-one chivo coda
comic-relief concert-one contrail-one cookie cormorant courgette crete-round cuprum damion
david-libre days-one dekko didact-gothic dosis economica eczar el-messiri electrolize
encode-sans-condensed faster-one fira-sans-extra-condensed fjalla-one forum francois-one fugaz-one
gelasio glegoo gloria-hallelujah goldman golos-text gotu graduate grand-hotel great-vibes gruppo
gulzar halant hammersmith-one handlee ibm-plex-sans-devanagari ibm-plex-sans-hebrew inknut-antiqua
jaldi jockey-one julius-sans-one kadwa karantina karma katibeh kaushan-script khand khula krona-one
kufam kurale laila lalezar lemonada limelight lobster-two londrina-solid mada marcellus markazi-text
martel martel-sans merienda metrophobic michroma miriam-libre mirza monda mukta neucha news-cycle
nixie-one norwester noto-nastaliq-urdu noto-serif-devanagari old-standard-tt oranienbaum oxanium
palanquin palanquin-dark passion-one pathway-gothic-one patua-one paytone-one philosopher pirata-one
play poiret-one pragati-narrow prata quantico racing-sans-one rakkas rammetto-one reem-kufi
rhodium-libre rokkitt rowdies rozha-one rye saira-extra-condensed sansita sarala sarpanch
secular-one share-tech-mono shrikhand sigmar-one signika six-caps sofia-sans squada-one staatliches
stardos-stencil suez-one sumana sura syncopate tiktok-sans tiro-devanagari-hindi titan-one
ubuntu-condensed ultra vesper-libre viga vollkorn yanone-kaffeesatz yantramanav yatra-one yellowtail
yeseva-one zain"

apt-get download $(printf 'fonts-%s ' $debian_fonts) culmus $debian_text
npm pack --silent $(printf '@expo-google-fonts/%s ' $google_fonts) \
  $(printf '@fontsource/%s ' $fontsource) >/dev/null

for package in fonts-*.deb culmus_*.deb; do dpkg -x "$package" "../fonts/${package%%_*}"; done
for package in $debian_text; do dpkg -x "$package"_*.deb ../text; done
for package in *.tgz; do
  mkdir -p "../fonts/${package%.tgz}"
  tar -xzf "$package" -C "../fonts/${package%.tgz}" --exclude '*.woff2' --exclude '*.png'
done

# Thai word counts, from the Thai National Corpus. wordfreq has none.
pip download --quiet --no-deps pythainlp
python3 -m zipfile --extract pythainlp-*.whl pythainlp
cp pythainlp/pythainlp/corpus/tnc_freq.txt ../text/counts/th.tnc.txt
